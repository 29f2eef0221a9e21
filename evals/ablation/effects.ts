/** What an ablation finds of each component, by either design. */
import type { Component } from '../../trajectories/journal/ablation.ts'
import type { EvalResults, Result } from '../eval/results.ts'
import { groups, type Interval, mean, type Pair, type Tally } from '../statistics/index.ts'
import type { Jackknifed } from './jackknife.ts'

/** An `idle` component changed no request and no result. */
export type Finding = 'helps' | 'harms' | 'idle' | 'unclear'

export interface Estimate {
  /** Null without a scored pair. */
  effect: number | null
  interval: Interval
}

/** Always with the component less without it, whichever of the two is the base. */
export interface ComponentEffect extends Estimate, Tally, Pick<Component, 'name' | 'along'> {
  /** The components that it was measured on top of, because it cannot load without them. */
  needs: string[]
  finding: Finding
  /** As a share of the tokens without it. */
  tokens: { change: number | null; interval: Interval | null }
  /** The share of rollouts in which it changed a request or the result. Halves show only a 0. */
  fired: number | null
  /** The share in which one of its tools was called. Null if it has none. */
  called: number | null
}

/** How much more two components do together than the sum of what each does alone. */
export interface Interaction extends Estimate {
  pair: [string, string]
}

/** How the random halves fared. */
export interface Sides {
  /** Those with a score on both sides. */
  pairs: number
  /** The shares of them in which the sides parted ways, and in which neither scored. */
  parted: number | null
  floored: number | null
  /** The components without which next to nothing is scored. */
  essential: string[]
  /** How many pairs of components were searched for an interaction, beside those that were named. */
  searched: number
}

export interface ComponentEffects {
  design: 'halves' | 'one-at-a-time'
  components: ComponentEffect[]
  interactions: Interaction[]
  /** So many on the score hold together, and so do those on tokens. */
  intervals: number
  /** The share of rollouts in which the base parted from itself. Halves do not run it. */
  selfDivergence: number | null
  sides?: Sides
}

export const share = (flags: boolean[]): number | null =>
  flags.length > 0 ? mean(flags.map(Number)) : null

/** For each task and trial that all these presets have a score for, their results in that order. */
export function matched({ results }: EvalResults, names: string[]): Result[][] {
  const scored = results.filter(
    ({ outcome, preset }) => outcome !== 'error' && names.includes(preset),
  )
  return groups(scored, ({ trial, task }) => `${trial} ${task}`)
    .filter((row) => row.length === names.length)
    .map((row) => row.sort((a, b) => names.indexOf(a.preset) - names.indexOf(b.preset)))
}

export const pairsOf = (
  results: EvalResults,
  incumbent: string,
  candidate: string,
): Pair<Result>[] =>
  matched(results, [incumbent, candidate]).map(
    ([incumbent, candidate]) => ({ incumbent, candidate }) as Pair<Result>,
  )

/** Cut off at the largest size that the effect can have. */
export function within(largest: number, { estimate, interval: [low, high] }: Jackknifed): Estimate {
  const cut = (value: number): number => Math.max(-largest, Math.min(largest, value))
  return { effect: Number.isNaN(estimate) ? null : cut(estimate), interval: [cut(low), cut(high)] }
}

export function findingOf([low, high]: Interval, fired: number | null): Finding {
  if (low > 0) return 'helps'
  if (high < 0) return 'harms'
  return fired === 0 ? 'idle' : 'unclear'
}
