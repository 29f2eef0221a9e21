/** Which mutations are settled, and what further pairs would be worth for the others. */
import { chanceAbove, density, type Normal, sum } from '../../evals/statistics/index.ts'
import type { Stake } from './outlook.ts'

/** The most mutations that one pair weighs, half of them on each side. */
export const WIDTH = 24
/** In standard deviations of the estimate. Neither is a claim: a mistake costs only some gain. */
const [CLEAR_WIN, CLEAR_LOSS] = [2.5, -1.5]
/** An effect that is known this well is left as it is, even if it lies near 0. */
const FINEST = 0.012
/** Doubt is measured by what so many further pairs would bring. */
const LOOKAHEAD = 200
/** What the next proposal is expected to be. Most do nothing, and more harm than help. */
const NEWCOMER: Normal = { mean: -0.02, sd: 0.04 }

export const isClearWin = ({ value }: Stake): boolean => value.mean > CLEAR_WIN * value.sd
export const isClearLoss = ({ value }: Stake): boolean => value.mean < CLEAR_LOSS * value.sd

export const isInDoubt = (stake: Stake): boolean =>
  !isClearWin(stake) && !isClearLoss(stake) && stake.value.sd > FINEST

/** The gain to be expected from deciding after more pairs, in place of now: the knowledge gradient. */
export function doubtOf({ mean, sd }: Normal, noise: number, pairs = LOOKAHEAD): number {
  if (pairs <= 0) return 0
  const shift = { mean: -Math.abs(mean), sd: sd ** 2 / Math.sqrt(sd ** 2 + noise / pairs) }
  return shift.mean * chanceAbove(shift, 0) + shift.sd ** 2 * density(shift, 0)
}

/** Likewise for several mutations, which take turns where a pair has no room for all. */
function worthOfPairs(values: Normal[], noise: number, pairs: number): number {
  const each = pairs * Math.min(1, WIDTH / values.length)
  return sum(values.map((value) => doubtOf(value, noise, each)))
}

/** Whether a new mutation would be among the most doubtful, and so be weighed at once. */
export const hasPlace = (values: Normal[], noise: number, waiting: number): boolean =>
  waiting + values.filter((value) => doubtOf(value, noise) >= doubtOf(NEWCOMER, noise)).length <
  WIDTH

/** `pairs` are those that the budget buys without another proposal, and with it. */
export const isWorthProposing = (
  values: Normal[],
  noise: number,
  pairs: { without: number; with: number },
): boolean =>
  worthOfPairs([...values, NEWCOMER], noise, pairs.with) >
  worthOfPairs(values, noise, pairs.without)
