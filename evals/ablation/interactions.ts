/**
 * Components that need or replace each other. A pair's difference says nothing of that, but its sum
 * does. Two components on one side give both + neither, and two on opposite sides give one + the
 * other. The interaction is the first less the second.
 */
import type { AblationPlan } from '../../trajectories/journal/ablation.ts'
import { ALPHA, groups, type Normal, sum } from '../statistics/index.ts'
import { namesOf } from './design.ts'
import { type Interaction, within } from './effects.ts'
import { type Jackknifed, jackknife } from './jackknife.ts'
import { type Halved, signOf, weightedMean } from './pairs.ts'

type Two = Interaction['pair']

/** An interaction is a difference of two differences. */
const LARGEST = 2

/** Those that the plan names, at `alpha` each, and any others that are clear. */
export function interactionsIn(
  design: AblationPlan,
  units: Halved[][],
  alpha: number,
): { interactions: Interaction[]; searched: number } {
  const pairs = units.flat()
  const names = namesOf(design)
  const surplus = surplusOf(pairs)

  const rivalsOf = (name: string): string[] =>
    names.filter((other) => !pairs.some((it) => signOf(it, name) * signOf(it, other) > 0))

  /** 1 where the two share a side, and -1 where not. A rival on the other side would be mistaken for them. */
  function togetherness([a, b]: Two): (pair: Halved) => number {
    const rivals = [a, b].flatMap(rivalsOf).filter((name) => name !== a && name !== b)
    return (pair) => (rivals.some((it) => signOf(pair, it)) ? 0 : signOf(pair, a) * signOf(pair, b))
  }

  function estimated(twos: Two[], alpha: number): Interaction[] {
    const signers = twos.map(togetherness)
    const rows = units.map((unit) =>
      unit.map((pair) => ({
        weight: pair.weight,
        surplus: surplus.get(pair) as number,
        signs: signers.map((sign) => sign(pair)),
      })),
    )
    const fit = (some: (typeof rows)[number]): Normal[] =>
      twos.map((_, index) => {
        const [together, apart] = [
          { total: 0, weight: 0 },
          { total: 0, weight: 0 },
        ]
        for (const { signs, weight, surplus } of some) {
          if (signs[index] === 0) continue
          const kind = signs[index] === 1 ? together : apart
          kind.total += weight * surplus
          kind.weight += weight
        }
        return { mean: together.total / together.weight - apart.total / apart.weight, sd: 0 }
      })
    const fitted = jackknife(rows, fit, { alpha, rare: LARGEST })
    return twos.map((pair, index) => ({ pair, ...within(LARGEST, fitted[index] as Jackknifed) }))
  }

  // One that sits some pairs out is tied to another, whose interactions would pass for its own.
  const free = names.filter((name) => pairs.every((pair) => signOf(pair, name) !== 0))
  const others = free
    .flatMap((a, index) => free.slice(index + 1).map((b): Two => [a, b]))
    .filter((two) => !design.pairs.some((named) => two.every((name) => named.includes(name))))
  const clear = estimated(others, ALPHA / Math.max(1, others.length)).filter(
    ({ interval: [low, high] }) => low > 0 || high < 0,
  )
  return { interactions: [...estimated(design.pairs, alpha), ...clear], searched: others.length }
}

/** Each pair's sum, less what its task's other trials lead one to expect. The mean of all counts as one more. */
function surplusOf(pairs: Halved[]): Map<Halved, number> {
  const total = ({ results: [a, b] }: Halved): number => a.reward + b.reward
  const usual = weightedMean(pairs, total)
  return new Map(
    groups(pairs, ({ results: [{ task }] }) => task).flatMap((trials) => {
      const all = usual + sum(trials.map(total))
      return trials.map((it) => [it, total(it) - (all - total(it)) / trials.length] as const)
    }),
  )
}
