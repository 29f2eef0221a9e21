/** Theseus beside GEPA and repeated sampling, from a good harness, on MBPP. `ARMS` names those to run. */
import { join } from 'node:path'
import { keys, map } from 'effect/Record'
import { differenceInterval, differences, mean, score } from '../../evals/statistics/index.ts'
import { loadPreset, savePreset } from '../../runtime/presets/files.ts'
import { BadInput } from '../../trajectories/base/input.ts'
import type { Found } from './learning/found.ts'
import { optimize } from './learning/gepa.ts'
import { piece } from './learning/pieces.ts'
import {
  CHAMPIONS,
  ownPreset,
  SAMPLING,
  SEARCHES,
  SECOND_MODEL,
  SEED,
} from './learning/protocol.ts'
import { type Sheet, scored, sealedScore } from './learning/scores.ts'
import { campaign } from './learning/theseus.ts'

type Search = keyof typeof SEARCHES

function search(name: Search): Promise<Found> {
  const { by, proposer } = SEARCHES[name]
  return piece(`${name}.search`, (home) => (by === 'gepa' ? optimize : campaign)(home, proposer))
}

const learned = async (name: Search): Promise<Sheet> =>
  sealedScore(name, (await search(name)).champion)

/** One-shot attempts for the tokens of the agent's champion, of which the verifier picks the best. */
async function repeated(arm: string): Promise<Sheet> {
  const { tokensPerTask } = await learned('theseus-agent')
  const trials = Math.max(1, Math.round(tokensPerTask / SAMPLING.tokensPerAttempt))
  const { temperature } = SAMPLING
  return sealedScore(arm, loadPreset(ownPreset('one-shot')), { trials, temperature })
}

/** The seed with the largest part of the agent's champion. The protocol did not fix this arm. */
async function repairAlone(arm: string): Promise<Sheet> {
  const seed = loadPreset(SEED)
  const repair = (await search('theseus-agent')).champion?.plugins.repair
  return sealedScore(arm, repair && { ...seed, plugins: { ...seed.plugins, repair } })
}

const ARMS: Record<string, (arm: string) => Promise<Sheet>> = {
  ...map(SEARCHES, (_, name) => () => learned(name)),
  'hand-built': (arm) => sealedScore(arm, loadPreset(SEED)),
  repeated,
  'repair-alone': repairAlone,
  'hand-built-1.7b': (arm) => sealedScore(arm, loadPreset(SEED), { model: SECOND_MODEL }),
  'theseus-agent-1.7b': async (arm) =>
    sealedScore(arm, (await search('theseus-agent')).champion, { model: SECOND_MODEL }),
}

const COMPARISONS = [
  ...[...keys(SEARCHES), 'repeated', 'repair-alone'].map((arm) => [arm, 'hand-built']),
  ['theseus-agent', 'gepa-agent'],
  ['theseus-small', 'gepa-small'],
  ['theseus-agent', 'repeated'],
  ['theseus-agent', 'repair-alone'],
  ['theseus-agent-1.7b', 'hand-built-1.7b'],
] as [string, string][]

const points = (share: number): string => (100 * share).toFixed(1)

const inPoints = (share: number, [low, high]: [number, number]): string =>
  `${points(share)} (${points(low)} to ${points(high)})`

function lead(sheet: Sheet, other: Sheet): string {
  const gains = differences(
    scored(sheet).map((candidate) => ({
      candidate,
      incumbent: { ...candidate, outcome: other.outcomes[candidate.unit] ?? 'error' },
    })),
  )
  return inPoints(mean(gains), differenceInterval(gains))
}

process.on('uncaughtException', (error) => {
  console.error(error instanceof BadInput ? error.message : error)
  process.exit(1)
})

const sheets = new Map<string, Sheet>()
for (const name of process.env.ARMS?.split(',') ?? keys(ARMS)) {
  const arm = ARMS[name]
  if (!arm) throw new BadInput({ message: `ARMS: "${name}" is none of ${keys(ARMS).join(', ')}.` })
  sheets.set(name, await arm(name))
}

console.table(
  [...sheets].map(([arm, sheet]) => {
    const { passed, errors, passRate, interval } = score(scored(sheet))
    const tokens = Math.round(sheet.tokensPerTask)
    return { arm, passed, errors, percent: inPoints(passRate ?? 0, interval), tokens }
  }),
)

const leads = COMPARISONS.flatMap(([arm, over]) => {
  const [sheet, other] = [sheets.get(arm), sheets.get(over)]
  return sheet && other ? { arm, over, points: lead(sheet, other) } : []
})
if (leads.length > 0) console.table(leads)

for (const name of keys(SEARCHES).filter((name) => sheets.has(name))) {
  const { champion, claimed, tokens, proposals, mutations, test } = await search(name)
  console.log(name, { claimed: points(claimed), tokens, proposals, test })
  if (champion) {
    savePreset(champion, join(CHAMPIONS, name))
    console.log(`Its champion is in ${join(CHAMPIONS, name)}`)
  }
  if (mutations)
    console.table(
      mutations.map(({ title, isPart, effect }) => ({
        title: title.slice(0, 80),
        isPart,
        points: effect && inPoints(effect.gain, effect.interval),
      })),
    )
}
