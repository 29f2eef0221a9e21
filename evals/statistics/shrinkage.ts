/** How far to believe what the data say of each of many effects. */
import { sum } from './averages.ts'
import { density, type Normal } from './normal.ts'

/** Most effects are small and a few are large, so that a large one is not mistaken for luck. */
export interface Sizes {
  /** The standard deviations of the two kinds. */
  small: number
  large: number
  largeShare: number
  /** If given, `small` is learned from the effects too, and counts for so many of them. */
  factors?: number
}

const ITERATIONS = 8

export const varianceOf = ({ small, large, largeShare }: Sizes): number =>
  largeShare * large ** 2 + (1 - largeShare) * small ** 2

/**
 * For each effect as the data alone have it, the variance of a normal prior that shrinks it as much
 * as `sizes` would. Where most effects are nil, a lead is more likely luck, and is shrunk further.
 */
export function priorVariances(seen: Normal[], sizes: Sizes): number[] {
  let learned = sizes
  for (let step = 0; sizes.factors && step < ITERATIONS; step++)
    learned = { ...sizes, small: nextSmall(seen, learned, sizes.small, sizes.factors) }
  return seen.map((effect) => {
    const large = chanceOfLarge(effect, learned)
    const kept = large * keptOf(effect, learned.large) + (1 - large) * keptOf(effect, learned.small)
    return (effect.sd ** 2 * kept) / (1 - kept)
  })
}

/** The share of what was seen that is believed, of an effect of that size. */
const keptOf = ({ sd }: Normal, size: number): number => size ** 2 / (size ** 2 + sd ** 2)

function chanceOfLarge({ mean, sd }: Normal, { small, large, largeShare }: Sizes): number {
  const likelihood = (size: number): number => density({ mean: 0, sd: Math.hypot(size, sd) }, mean)
  const ofLarge = largeShare * likelihood(large)
  return ofLarge === 0 ? 1 : ofLarge / (ofLarge + (1 - largeShare) * likelihood(small))
}

/** One step of expectation-maximisation. */
function nextSmall(seen: Normal[], sizes: Sizes, first: number, factors: number): number {
  const weighed = seen.map((effect) => {
    const [weight, kept] = [1 - chanceOfLarge(effect, sizes), keptOf(effect, sizes.small)]
    return { weight, square: weight * ((kept * effect.mean) ** 2 + kept * effect.sd ** 2) }
  })
  const squares = factors * first ** 2 + sum(weighed.map(({ square }) => square))
  return Math.sqrt(squares / (factors + sum(weighed.map(({ weight }) => weight))))
}
