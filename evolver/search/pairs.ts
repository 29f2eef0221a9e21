/** What paired rollouts show of a candidate. */
import {
  differences,
  type Pair,
  pairedMeans,
  relativeChange,
  sum,
} from '../../evals/statistics/index.ts'
import type { Screening } from '../../trajectories/journal/results.ts'
import { totalTokens } from '../../trajectories/log/exchange.ts'

/** The relative change in tokens counts replayed ones too: -0.25 is a quarter less. */
type Change = Pick<Screening, 'gain' | 'tokens'>

export const tokensOf = (pairs: Pair[]): Pair<number>[] =>
  pairedMeans(pairs, ({ usage }) => totalTokens(usage))

export function changeIn(pairs: Pair[]): Change {
  const gains = differences(pairs)
  return {
    gain: sum(gains) / Math.max(1, gains.length),
    tokens: relativeChange(tokensOf(pairs)) ?? 0,
  }
}

export const isLoss = ({ incumbent, candidate }: Pair): boolean =>
  incumbent.outcome === 'passed' && candidate.outcome === 'failed'
