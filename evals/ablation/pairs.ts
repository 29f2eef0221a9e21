/** The scored pairs of an ablation in halves. */
import type { EvalResults, Result } from '../eval/results.ts'
import { groups, sum } from '../statistics/index.ts'
import type { SidesOf } from './draws.ts'
import { matched } from './effects.ts'

/** A task's rollouts with the components `plus`, and with the components `minus`. */
export interface Halved {
  plus: string[]
  minus: string[]
  results: [Result, Result]
  /** Each unit weighs the same, and the mean pair weighs 1. */
  weight: number
}

/** By unit, and in an order that does not depend on which rollout ended first. */
export function unitsOf(results: EvalResults, sidesOf: SidesOf): Halved[][] {
  const sides = results.presets.map(({ name }) => name)
  const rows = (matched(results, sides) as Halved['results'][]).sort(([a], [b]) =>
    a.task === b.task ? a.trial - b.trial : a.task < b.task ? -1 : 1,
  )
  const units = groups(rows, ([{ unit }]) => unit)
  return units.map((unit) =>
    unit.map((results) => {
      const [plus, minus] = sidesOf(results[0].task, results[0].trial)
      return { plus, minus, results, weight: rows.length / units.length / unit.length }
    }),
  )
}

/** 1 on the first side, -1 on the second, and 0 on neither. */
export const signOf = ({ plus, minus }: Halved, name: string): number =>
  Number(plus.includes(name)) - Number(minus.includes(name))

export const weightedMean = (pairs: Halved[], value: (pair: Halved) => number): number =>
  sum(pairs.map((pair) => pair.weight * value(pair))) / sum(pairs.map(({ weight }) => weight))
