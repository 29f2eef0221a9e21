/** What each component does, from the rollouts with it and without it. */

import type { AblationPlan, Component } from '../../trajectories/journal/ablation.ts'
import { totalTokens } from '../../trajectories/log/exchange.ts'
import type { EvalResults, Result } from '../eval/results.ts'
import {
  ALPHA,
  differenceInterval,
  differences,
  groups,
  type Interval,
  mean,
  type Pair,
  pairedMeans,
  ratioInterval,
  relativeChange,
  sum,
  type Tally,
  tally,
  unitMeans,
} from '../statistics/index.ts'
import { armName } from './design.ts'

/** An `idle` component changed no request and no result. */
export type Finding = 'helps' | 'harms' | 'idle' | 'unclear'

export interface Estimate {
  /** Null without a scored pair. */
  effect: number | null
  interval: Interval
}

/** Always with the component less without it, whichever of the two is the base. */
export interface ComponentEffect extends Estimate, Tally, Pick<Component, 'name' | 'along'> {
  finding: Finding
  /** As a share of the tokens without it. */
  tokens: { change: number | null; interval: Interval | null }
  /** The share of rollouts in which it changed a request or the result. */
  fired: number | null
  /** The share in which one of its tools was called. Null if it has none. */
  called: number | null
}

/** How much more two components do together than the sum of what each does alone. */
export interface Interaction extends Estimate {
  pair: [string, string]
}

export interface ComponentEffects {
  components: ComponentEffect[]
  interactions: Interaction[]
  /** So many on the score hold together, and so do those on tokens. */
  intervals: number
  /** The share of rollouts in which the base parted from itself. */
  selfDivergence: number | null
}

const share = (flags: boolean[]): number | null =>
  flags.length > 0 ? mean(flags.map(Number)) : null

/** For each task and trial that all these presets have a score for, their results in that order. */
function matched({ results }: EvalResults, names: string[]): Result[][] {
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

export function effectsOf(design: AblationPlan, results: EvalResults): ComponentEffects {
  const [base = '', again = ''] = results.presets.map(({ name }) => name)
  const intervals = design.components.length + design.pairs.length
  const level = { alpha: ALPHA / intervals }
  const estimate = (values: number[], scale = 1): Estimate => {
    const [low, high] = differenceInterval(values, level)
    return {
      effect: values.length > 0 ? scale * mean(values) : null,
      interval: [scale * low, scale * high],
    }
  }
  const firing = (arm: string): number | null =>
    share(
      results.results.flatMap(({ preset, outcome, diverged }) =>
        preset === arm && outcome !== 'error' ? (diverged ?? []) : [],
      ),
    )

  function effectOf({ name, along, tools }: Component): ComponentEffect {
    const arm = armName(design, name)
    const pairs = design.mode === 'with' ? pairsOf(results, base, arm) : pairsOf(results, arm, base)
    const gains = differences(pairs)
    const tokens = pairedMeans(pairs, ({ usage }) => totalTokens(usage))
    const measured = { ...estimate(gains), fired: firing(arm) }
    const calls = pairs.map(({ candidate }) => tools.some((tool) => candidate.tools.includes(tool)))
    return {
      name,
      along,
      finding: findingOf(measured.interval, measured.fired),
      ...measured,
      ...tally(gains),
      tokens: { change: relativeChange(tokens), interval: ratioInterval(tokens, level) },
      called: tools.length > 0 ? share(calls) : null,
    }
  }

  function interactionOf(pair: [string, string]): Interaction {
    const arms = [base, armName(design, ...pair), ...pair.map((name) => armName(design, name))]
    // Halved, so that it lies from -1 to 1 like any difference.
    const half = (row: Result[]): number =>
      sum(row.map(({ reward }, index) => (index < 2 ? reward : -reward))) / 2
    return {
      pair,
      ...estimate(
        unitMeans(matched(results, arms), (row) => `${row[0]?.unit}`, half),
        2,
      ),
    }
  }

  return {
    components: design.components.map(effectOf),
    interactions: design.pairs.map(interactionOf),
    intervals,
    selfDivergence: firing(again),
  }
}

function findingOf([low, high]: Interval, fired: number | null): Finding {
  if (low > 0) return 'helps'
  if (high < 0) return 'harms'
  return fired === 0 ? 'idle' : 'unclear'
}
