/** What each component does when it alone is left out of the base, or added to it. */
import type { AblationPlan, Component } from '../../trajectories/journal/ablation.ts'
import { totalTokens } from '../../trajectories/log/exchange.ts'
import type { EvalResults, Result } from '../eval/results.ts'
import {
  ALPHA,
  differenceInterval,
  differences,
  mean,
  pairedMeans,
  ratioInterval,
  relativeChange,
  sum,
  tally,
  unitMeans,
} from '../statistics/index.ts'
import { armName } from './design.ts'
import {
  type ComponentEffect,
  type ComponentEffects,
  type Estimate,
  findingOf,
  type Interaction,
  matched,
  pairsOf,
  share,
} from './effects.ts'

export function effectsOneAtATime(design: AblationPlan, results: EvalResults): ComponentEffects {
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
      needs: [],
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
    design: 'one-at-a-time',
    components: design.components.map(effectOf),
    interactions: design.pairs.map(interactionOf),
    intervals,
    selfDivergence: firing(again),
  }
}
