/** What earlier releases wrote differently. No file is rewritten: its lines change on their way to the schemas. */
import { z } from 'zod'
import type { Line } from '../base/jsonl.ts'
import { totalTokens, Usage } from '../log/exchange.ts'
import { withoutGate } from './gate-migration.ts'

export const migrated = (lines: Iterable<Line>): Iterable<Line> =>
  withoutGate(withReplayedTokens(withoutTornLines(lines)))

/** The events with which a process takes up a journal. */
const OPENINGS = new Set<unknown>([
  'tasks/vetted',
  'campaign/resumed',
  'candidate/reviewed',
  'champion/reverted',
])

const isTorn = ({ number, text, json }: Line): boolean =>
  !json.type && number > 1 && /^\{(?!.*Z"\}\n)/s.test(text)

/** Version 1 left a torn last line in place when it took up a journal again. That is no damage. */
function* withoutTornLines(lines: Iterable<Line>): Generator<Line> {
  let torn: Line | undefined
  for (const line of lines) {
    if (torn && !OPENINGS.has(line.json.type)) yield torn
    torn = isTorn(line) ? line : undefined
    if (!torn) yield line
  }
  if (torn) yield torn
}

const Billed = z.object({ usage: Usage, billedTokens: z.number() })

/** Before discarded replies were counted, whatever a run had used and not paid for was replayed. */
function* withReplayedTokens(lines: Iterable<Line>): Generator<Line> {
  for (const line of lines) {
    const run = line.json.rollout ?? line.json.run
    if (run instanceof Object && !('replayedTokens' in run)) {
      const { data } = Billed.safeParse(run)
      if (data) Object.assign(run, { replayedTokens: totalTokens(data.usage) - data.billedTokens })
    }
    yield line
  }
}
