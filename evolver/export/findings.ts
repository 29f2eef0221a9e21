/** What was measured of a proposal. Its verdict says less: idle parts are kept beside good ones, and a good one is reverted for a better. */
import type { Interval } from '../../evals/statistics/index.ts'
import type { MutationEffect } from '../../trajectories/journal/results.ts'
import type { Proposed } from '../../trajectories/journal/summary.ts'

export const FINDINGS = {
  helpful:
    'The whole 95% interval of its gain lies above the price of any further tokens. Or it clearly saves tokens, and the whole interval lies within the margin for no worse.',
  harmful:
    'The whole 95% interval of its gain lies below the price of any further tokens, or below 0.',
  broken:
    'It failed its checks, broke down in runs, or lost at least five tasks of its screen and won none.',
  declined: 'A person rejected it.',
  unclear: 'None of those, whatever its verdict. It is neither a good example nor a bad one.',
} as const

export type Finding = keyof typeof FINDINGS

/** What the campaign's user holds a change to. */
export interface Standard {
  margin: number
  /** The score that it takes to pay for doubling the tokens. */
  price: number
}

const LOST_SCREEN = 5

/** Tokens count at the end of their interval that makes this one wider. */
export const worthOf = (
  { interval: [low, high], tokensInterval: [fewest, most] }: MutationEffect,
  { price }: Standard,
): Interval => [low - price * Math.max(0, most), high - price * Math.max(0, fewest)]

export function findingOf(
  { effect, screening, ruling, reviews }: Proposed,
  standard: Standard,
): Finding {
  if (reviews.some(({ approved }) => !approved)) return 'declined'
  if (ruling?.verdict === 'invalid') return 'broken'
  if (!effect)
    return screening?.wins === 0 && screening.losses >= LOST_SCREEN ? 'broken' : 'unclear'

  const [least, most] = worthOf(effect, standard)
  if (most < 0) return 'harmful'
  const isSaving = effect.tokensInterval[1] < 0 && least > -standard.margin
  return least > 0 || isSaving ? 'helpful' : 'unclear'
}
