/** What each component does on average over mixes of the others: one regression over all pairs. */
import type { AblationPlan, Component } from '../../trajectories/journal/ablation.ts'
import { totalTokens } from '../../trajectories/log/exchange.ts'
import type { EvalResults, Result } from '../eval/results.ts'
import {
  ALPHA,
  differences,
  mean,
  type Normal,
  type Pair,
  regress,
  tally,
} from '../statistics/index.ts'
import { namesOf, needsOf } from './design.ts'
import type { SidesOf } from './draws.ts'
import { type ComponentEffect, type ComponentEffects, findingOf, share, within } from './effects.ts'
import { interactionsIn } from './interactions.ts'
import { type Jackknifed, jackknife } from './jackknife.ts'
import { type Halved, signOf, unitsOf, weightedMean } from './pairs.ts'

/** A task that is won or lost, and one whose tokens double, on the scales of the two regressions. */
const RARE = { reward: 1, tokens: 1 / 3 }
/** A component is essential if the sides without it score less than this share of those with it. */
const NEXT_TO_NOTHING = 0.1

const tokensOf = ({ usage }: Result): number => totalTokens(usage)

export function effectsInHalves(
  design: AblationPlan,
  results: EvalResults,
  sidesOf: SidesOf,
): ComponentEffects {
  const names = namesOf(design)
  const units = unitsOf(results, sidesOf)
  const pairs = units.flat()
  const intervals = names.length + design.pairs.length
  const alpha = ALPHA / intervals

  /** The effects on a measure, which may depend on the pairs that are fitted. */
  function regressed(rare: number, measureFor: (pairs: Halved[]) => (result: Result) => number) {
    // As wide as an effect can be, so that the estimates are the data's alone.
    const prior = { small: 1, large: 1, largeShare: 0.5, noise: rare ** 2 / 2 }
    const fit = (some: Halved[]): Normal[] => {
      const measure = measureFor(some)
      const observations = some.map(({ plus, minus, weight, results: [a, b] }) => ({
        plus,
        minus,
        weight,
        reach: 1,
        difference: measure(a) - measure(b),
      }))
      const { of } = regress(observations, prior)
      return names.map((name) => of({ plus: [name], minus: [] }))
    }
    return jackknife(units, fit, { alpha, rare })
  }
  const onReward = regressed(RARE.reward, () => (result) => result.reward)
  const onTokens = regressed(RARE.tokens, (some) => {
    const both = weightedMean(some, ({ results: [a, b] }) => tokensOf(a) + tokensOf(b))
    return (result) => tokensOf(result) / both
  })

  /** The side with the component is the candidate. */
  const pairsWith = (name: string): Pair<Result>[] =>
    pairs.flatMap((pair) => {
      const [sign, [a, b]] = [signOf(pair, name), pair.results]
      return sign === 0
        ? []
        : sign > 0
          ? { candidate: a, incumbent: b }
          : { candidate: b, incumbent: a }
    })

  function effectOf(component: Component, index: number): ComponentEffect {
    const { name, along, tools } = component
    const own = pairsWith(name)
    const isScored = own.length > 0
    const { effect, interval } = within(1, onReward[index] as Jackknifed)
    // Where the sides part ways, any of the components may be the cause.
    const fired = partedIn(own.flatMap(Object.values)) === 0 ? 0 : null
    const calls = own.map(({ candidate }) => tools.some((tool) => candidate.tools.includes(tool)))
    return {
      name,
      along: along.filter((id) => !names.includes(id)),
      needs: needsOf(design, component),
      finding: findingOf(interval, fired),
      effect: isScored ? effect : null,
      interval,
      fired,
      ...tally(differences(own)),
      tokens: isScored ? relative(onTokens[index] as Jackknifed) : { change: null, interval: null },
      called: tools.length > 0 ? share(calls) : null,
    }
  }

  function isEssential({ name, finding }: ComponentEffect): boolean {
    const reward = (side: keyof Pair): number => mean(pairsWith(name).map((it) => it[side].reward))
    return finding === 'helps' && reward('incumbent') < NEXT_TO_NOTHING * reward('candidate')
  }

  const components = design.components.map(effectOf)
  const { interactions, searched } = interactionsIn(design, units, alpha)
  return {
    design: 'halves',
    components,
    interactions,
    intervals,
    selfDivergence: null,
    sides: {
      pairs: pairs.length,
      parted: partedIn(pairs.flatMap(({ results }) => results)),
      floored: share(pairs.map(({ results }) => results.every(({ reward }) => reward === 0))),
      essential: components.filter(isEssential).map(({ name }) => name),
      searched,
    },
  }
}

const partedIn = (results: Result[]): number | null =>
  share(results.flatMap(({ diverged }) => diverged ?? []))

/** From (with − without) / (with + without) to with / without − 1. */
function relative(share: Jackknifed): ComponentEffect['tokens'] {
  const { effect, interval } = within(1, share)
  const change = (it: number): number => (1 + it) / (1 - it) - 1
  return {
    change: effect !== null && effect < 1 ? change(effect) : null,
    interval: interval[1] < 1 ? [change(interval[0]), change(interval[1])] : null,
  }
}
