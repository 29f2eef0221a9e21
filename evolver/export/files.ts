/** Writes rows as they come, with a line of the sidecar for each, and counts them for the card. */
import { appendFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { wellFormedJson } from '../../trajectories/base/json-strings.ts'
import { draw } from '../../trajectories/base/random.ts'
import { MARK } from '../../trajectories/secrets/redact.ts'
import type { Caveat } from './caveats.ts'
import type { Row } from './dataset.ts'
import { type Exclusion, outcomeOf } from './episode.ts'

export const EXPORT_VERSION = 1

export interface Splitting {
  by: 'task' | 'campaign'
  share: number
  seed: number
}

type Side = 'train' | 'validation'

export interface RowSource {
  source: string
  suite: string
  model: string
  runs: Set<string>
  rows: number
}

export interface ExportCounts {
  rows: Record<Side, number>
  excluded: Partial<Record<Exclusion, number>>
  caveats: Partial<Record<Caveat, number>>
  /** Secrets, each once. */
  masked: number
  /** Of the episodes that are in some row, by run and patch. */
  outcomes: Map<string, string>
  sources: Map<string, RowSource>
}

export function filesOf(out: string) {
  const stem = out.replace(/\.jsonl?$/i, '')
  return {
    train: out,
    'train.meta': `${stem}.meta.jsonl`,
    validation: `${stem}.validation.jsonl`,
    'validation.meta': `${stem}.validation.meta.jsonl`,
    card: `${stem}.card.md`,
  }
}
export type Files = ReturnType<typeof filesOf>

/** A draw by name, so that further runs move no task to the other side. */
function sideOf({ from }: Row, { by, share, seed }: Splitting): Side {
  const units = from.map(({ journal, unit }) => (by === 'campaign' && journal) || unit)
  return units.some((unit) => draw('validation', seed, unit) < share) ? 'validation' : 'train'
}

interface Writing {
  splitting: Splitting
  /** The folder to write in. */
  scratch: string
  /** Those in use are known, whatever their shape. */
  keys: string[]
  onRow(written: number): void
}

export async function writeRows(
  rows: Iterable<Row | Exclusion>,
  { splitting, scratch, keys, onRow }: Writing,
  signal: AbortSignal,
): Promise<ExportCounts> {
  const tally: ExportCounts = {
    rows: { train: 0, validation: 0 },
    excluded: {},
    caveats: {},
    masked: 0,
    outcomes: new Map(),
    sources: new Map(),
  }
  const { Masker } = await import('../../trajectories/secrets/masker.ts')
  const masker = new Masker(keys)
  const lineOf = (value: object): string => `${wellFormedJson(masker.json(value))}\n`
  for (const name of ['train', 'train.meta']) writeFileSync(join(scratch, name), '')

  for (const row of rows) {
    // All else here is synchronous, and would keep Ctrl-C waiting.
    await setImmediate()
    signal.throwIfAborted()
    onRow(tally.rows.train + tally.rows.validation)
    if (typeof row === 'string') {
      tally.excluded[row] = (tally.excluded[row] ?? 0) + 1
      continue
    }
    const side = sideOf(row, splitting)
    const line = lineOf(row.data)
    const caveats = new Set(row.caveats)
    if (line.includes(MARK)) caveats.add('redacted')
    const meta = { version: EXPORT_VERSION, ...row.about, caveats: [...caveats] }
    appendFileSync(join(scratch, side), line)
    appendFileSync(join(scratch, `${side}.meta`), lineOf(meta))
    tally.rows[side]++
    for (const caveat of caveats) tally.caveats[caveat] = (tally.caveats[caveat] ?? 0) + 1
    noteSources(tally, row)
  }

  tally.masked = masker.count
  // With few tasks, or one campaign, the draw can leave nothing to train on.
  if (tally.rows.train === 0 && tally.rows.validation > 0) {
    for (const end of ['', '.meta'])
      renameSync(join(scratch, `validation${end}`), join(scratch, `train${end}`))
    tally.rows = { train: tally.rows.validation, validation: 0 }
  }
  return tally
}

function noteSources({ sources, outcomes }: ExportCounts, { from }: Row): void {
  const touched = new Set<RowSource>()
  for (const episode of from) {
    const { run, journal, suite = '', model, log } = episode
    const { origin } = log.header
    const source = journal ?? (origin ? `imported from ${origin.format}` : 'own runs')
    const key = JSON.stringify([source, model])
    const provenance = sources.get(key) ?? { source, suite, model, runs: new Set(), rows: 0 }
    sources.set(key, provenance)
    touched.add(provenance)
    provenance.runs.add(run)
    outcomes.set(`${run} ${episode.patch}`, outcomeOf(episode) ?? 'unjudged')
  }
  for (const provenance of touched) provenance.rows++
}

/** The training file comes last. An older export's validation rows must not outlive it. */
export function publish(scratch: string, files: Files, { rows }: ExportCounts): void {
  for (const [name, path] of Object.entries(files).reverse()) {
    if (name.startsWith('validation') && rows.validation === 0) rmSync(path, { force: true })
    else renameSync(join(scratch, name), path)
  }
}
