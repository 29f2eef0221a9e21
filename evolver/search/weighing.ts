/** A round of pairs: its draw, its rollouts, and what follows from them. */
import { Effect } from 'effect'
import { scorable } from '../../evals/statistics/index.ts'
import type { Task } from '../../tasks/task.ts'
import type { MutationEffect, PairDraw } from '../../trajectories/journal/results.ts'
import { Campaign, type CampaignWork, Rollouts, type WantedPair } from '../campaign/services.ts'
import type { CampaignRecord } from '../state/record.ts'
import { failsToLoad } from './clashes.ts'
import { close } from './closing.ts'
import { drawPairs } from './design.ts'
import { isClearLoss, isClearWin } from './doubt.ts'
import { Effects } from './effects.ts'
import { type Outlook, outlookOf } from './outlook.ts'
import { presetOf } from './stacks.ts'
import { outweighed, reverted } from './verdict.ts'

/** A gain of this size changes what every other mutation is worth. */
const LARGE = 0.15

/** If a side does not load, nothing is run, and the next draw knows of the clash. */
export const weighRound = (outlook: Outlook, count: number): CampaignWork =>
  Effect.gen(function* () {
    const { record, weighed, append } = yield* Campaign
    const pairs = drawPairs(record, outlook, weighed, count)
    const sides = new Map(pairs.flatMap(({ sides }) => sides).map((parts) => [`${parts}`, parts]))
    for (const parts of sides.values()) if (yield* failsToLoad(parts)) return
    yield* append({ type: 'pairs/drawn', pairs })
    yield* runPairs(pairs)
  })

/** The pairs that the budget has paid for count, though it ran out before the last. */
export const runPairs = (pairs: PairDraw[]): CampaignWork =>
  Effect.gen(function* () {
    const { record, weighed, append } = yield* Campaign
    const rollouts = yield* Rollouts
    const taskOf = new Map(weighed.map((task) => [task.id, task]))
    const wanted = pairs.map(({ sides: [first, second], task, trial }) => ({
      sides: { incumbent: presetOf(record, first), candidate: presetOf(record, second) },
      task: taskOf.get(task) as Task,
      trial,
    }))
    const runsOf = ({ sides, task, trial }: WantedPair): [string, string] | null => {
      const [pair] = scorable([rollouts.known(sides, task, trial) ?? []].flat())
      return pair ? [pair.incumbent.id, pair.candidate.id] : null
    }
    const finish = Effect.suspend(() =>
      append({ type: 'pairs/finished', runs: wanted.map(runsOf) }),
    )
    yield* Effect.tapErrorTag(rollouts.weigh(wanted), 'OutOfBudget', () => finish)
    yield* finish
  })

export const estimate: CampaignWork = Effect.gen(function* () {
  const { record, append } = yield* Campaign
  const fitted = Effects.of(record)
  const effects: Record<string, MutationEffect> = {}
  for (const { id } of record.open) {
    const effect = fitted.effectOf(id)
    if (effect) effects[id] = effect
  }
  const { best: parts } = outlookOf(record)
  const best = { parts, estimate: fitted.estimate(parts) }
  yield* append({ type: 'effects/estimated', effects, best })
})

/** Reverts one that no longer fits or is a clear loser, or adopts a clear winner, if there is one. */
export function settle(
  record: CampaignRecord,
  { stakes, stacks }: Outlook,
): CampaignWork | undefined {
  for (const candidate of record.open) {
    const fault = stacks.fault(candidate.id)
    if (fault) return close(candidate, reverted(fault))
  }
  const weighed = stakes.filter(({ candidate }) => candidate.effect)
  const loser = weighed.find(isClearLoss)
  if (loser) return close(loser.candidate, outweighed(loser))
  const winner = weighed.find((stake) => isClearWin(stake) && !stake.candidate.isAdopted)?.candidate
  if (!winner) return undefined
  const isLarge = (winner.effect?.gain ?? 0) >= LARGE
  return Effect.flatMap(Campaign, ({ append }) =>
    append({ type: 'candidate/adopted', candidate: winner.id, isLarge }),
  )
}
