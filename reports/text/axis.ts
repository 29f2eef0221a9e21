/** The scale of a forest plot. */
import type { Estimate } from '../../trajectories/journal/results.ts'

/** An interval that reaches so many times as far as the middle one is cut at the edge. */
const OUTLIER = 3

/** The effect at either end of the axis. One mutation with few pairs must not flatten the others. */
export function reachOf(effects: Pick<Estimate, 'gain' | 'interval'>[]): number {
  const ends = effects
    .map(({ interval }) => Math.max(...interval.map(Math.abs)))
    .sort((a, b) => a - b)
  const limit = OUTLIER * (ends[Math.floor(ends.length / 2)] ?? 0)
  const gains = effects.map(({ gain }) => Math.abs(gain))
  return Math.max(0.01, ...gains, ...ends.filter((end) => end <= limit))
}
