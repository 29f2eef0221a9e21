/** Intervals for estimates that are no plain mean over units, such as a regression's. */
import jStat from 'jstat'
import { type Interval, mean, type Normal } from '../statistics/index.ts'

/** More units than this are left out in blocks, since each block costs a fit. */
const BLOCKS = 60

export interface Jackknifed {
  estimate: number
  interval: Interval
}

/**
 * Fits again without each unit, and takes an estimate's error from how far it moves. That asks only
 * that the units be independent. The `sd` of a fit is the least error: no unit moves an estimate of
 * which the data say nothing. `rare` is the size of what a unit may do that none in the sample did.
 */
export function jackknife<A>(
  units: A[][],
  fit: (items: A[]) => Normal[],
  { alpha, rare }: { alpha: number; rare: number },
): Jackknifed[] {
  const blocks = Math.min(units.length, BLOCKS)
  const refits = Array.from({ length: blocks }, (_, block) =>
    fit(units.filter((_, index) => index % blocks !== block).flat()),
  )
  const t = -jStat.studentt.inv(alpha / 2, blocks - 1)
  // A sample misses this share of the units wholly with a chance of alpha.
  const unseen = -Math.log(alpha) / units.length

  return fit(units.flat()).map(({ mean: estimate, sd }, index) => {
    const others = refits.map((refit) => (refit[index] as Normal).mean)
    const centre = mean(others)
    const error = Math.sqrt((blocks - 1) * mean(others.map((other) => (other - centre) ** 2)))
    const radius = Math.hypot(t * Math.max(sd, error), rare * unseen)
    // It is no number if there is one unit, or if the estimate rests on one.
    const interval: Interval =
      blocks > 1 && radius > 0 ? [estimate - radius, estimate + radius] : [-Infinity, Infinity]
    return { estimate, interval }
  })
}
