/** Scores and paired differences. The unit of evidence is the group of tasks, not the rollout. */

import type { Rollout, SealedTest } from '../../trajectories/journal/results.ts'
import { groups, mean, unitMeans } from './averages.ts'
import { type Pair, rateInterval } from './intervals.ts'
import { ROUNDING } from './sign-test.ts'

export * from './averages.ts'
export * from './e-process.ts'
export * from './intervals.ts'
export * from './normal.ts'
export { everyPassK, type PassK } from './pass-at-k.ts'
export * from './regression.ts'
export { pairedPValue } from './sign-test.ts'

export interface Scored extends Pick<Rollout, 'unit' | 'outcome'> {
  /** From 0 to 1. Absent, it is 1 for a pass and else 0. */
  reward?: number
}

export type Score = SealedTest['seed']

const passed = ({ outcome }: Scored): number => Number(outcome === 'passed')
const reward = (scored: Scored): number => scored.reward ?? passed(scored)

export function score(rollouts: Scored[]): Score {
  const count = (outcome: Scored['outcome']): number =>
    rollouts.filter((r) => r.outcome === outcome).length
  const scored = rollouts.filter((r) => r.outcome !== 'error')
  const rates = unitMeans(scored, (r) => r.unit, passed)
  const rewards = unitMeans(scored, (r) => r.unit, reward)
  return {
    passed: count('passed'),
    failed: count('failed'),
    errors: count('error'),
    passRate: scored.length > 0 ? mean(rates) : null,
    interval: rateInterval(rates),
    meanReward: scored.length > 0 ? mean(rewards) : null,
    rewardInterval: rateInterval(rewards),
  }
}

/** An infrastructure error on either side drops the pair. */
export const scorable = <P extends Pair<Scored>>(pairs: P[]): P[] =>
  pairs.filter(
    ({ incumbent, candidate }) => incumbent.outcome !== 'error' && candidate.outcome !== 'error',
  )

/** The candidate's reward minus the incumbent's for each unit, from -1 to 1. */
export const differences = (pairs: Pair<Scored>[]): number[] =>
  unitMeans(
    scorable(pairs),
    ({ candidate }) => candidate.unit,
    ({ incumbent, candidate }) => reward(candidate) - reward(incumbent),
  )

/** Each side's mean of a measure, such as tokens, for each unit: what `ratioInterval` takes. */
export function pairedMeans<R extends Scored>(
  pairs: Pair<R>[],
  measure: (rollout: R) => number,
): Pair<number>[] {
  return groups(scorable(pairs), ({ candidate }) => candidate.unit).map((members) => ({
    incumbent: mean(members.map(({ incumbent }) => measure(incumbent))),
    candidate: mean(members.map(({ candidate }) => measure(candidate))),
  }))
}

export type Tally = Record<'wins' | 'losses' | 'units', number>

export const tally = (differences: number[]): Tally => ({
  wins: differences.filter((difference) => difference > ROUNDING).length,
  losses: differences.filter((difference) => difference < -ROUNDING).length,
  units: differences.length,
})
