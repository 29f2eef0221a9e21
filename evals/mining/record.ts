/** What became of each commit. A later `tasks mine` goes on from it. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { appendTo, linesOf, parseEvents, upToVersion } from '../../trajectories/base/jsonl.ts'
import { filesOf } from '../capture/suite-writer.ts'
import { REASONS, type Reason } from './drop.ts'

const VERSION = 1

const About = z.object({
  version: z.literal(VERSION),
  commit: z.string(),
  subject: z.string(),
  /** A digest of the options that bear on the outcome. */
  settings: z.string(),
  flaky: z.array(z.string()).optional(),
})

const Entry = z.discriminatedUnion('type', [
  About.extend({ type: z.literal('commit/kept'), task: z.string() }),
  About.extend({
    type: z.literal('commit/dropped'),
    reason: z.enum(Object.keys(REASONS) as Reason[]),
    detail: z.string().optional(),
  }),
])
export type Entry = z.infer<typeof Entry>

type Unstamped<E> = E extends Entry ? Omit<E, 'version' | 'settings'> : never

export const recordPath = (suite: string): string => join(filesOf(suite), 'commits.jsonl')

export class MiningRecord {
  /** The latest of each commit. */
  readonly entries = new Map<string, Entry>()
  private readonly append: (entry: Entry) => void
  private readonly settings: string

  constructor(suite: string, settings: string) {
    const path = recordPath(suite)
    const lines = existsSync(path) ? upToVersion(linesOf(path), VERSION, path) : []
    for (const entry of parseEvents(lines, Entry)) this.entries.set(entry.commit, entry)
    this.append = appendTo(path)
    this.settings = settings
  }

  /** A drop that other options or another day could change is tried again. */
  isSettled(commit: string): boolean {
    const entry = this.entries.get(commit)
    if (entry?.type !== 'commit/dropped') return !!entry
    return entry.settings === this.settings && entry.reason !== 'cannot-run'
  }

  flakyTests(): string[] {
    return [...new Set([...this.entries.values()].flatMap(({ flaky = [] }) => flaky))]
  }

  add(outcome: Unstamped<Entry>): Entry {
    const entry = { ...outcome, version: VERSION, settings: this.settings } as const
    this.append(entry)
    this.entries.set(entry.commit, entry)
    return entry
  }
}
