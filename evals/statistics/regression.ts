/**
 * The effects of many factors, from pairs of rollouts that differ in several at once: a Bayesian
 * linear regression on the pairs' differences, in which each task's own difficulty has cancelled.
 */
import { sum } from './averages.ts'
import type { Normal } from './normal.ts'
import { priorVariances, type Sizes, varianceOf } from './shrinkage.ts'

/** The factors that one side has and the other lacks, and the reverse. */
export interface Contrast {
  plus: string[]
  minus: string[]
}

export const contrastOf = (side: string[], other: string[]): Contrast => ({
  plus: side.filter((factor) => !other.includes(factor)),
  minus: other.filter((factor) => !side.includes(factor)),
})

export interface Observation extends Contrast {
  difference: number
  /** The share of a pair that it counts for. */
  weight: number
  /** The chance that its sides part ways at all. Sides that seldom do give little noise. */
  reach: number
}

export interface Prior extends Sizes {
  /** The variance of a difference, until the pairs show otherwise. */
  noise: number
}

export interface Fit {
  of(contrast: Contrast): Normal
  noise: number
}

/** The prior's noise counts for so many pairs. */
const PRIOR_PAIRS = 4
/** The noise and the kind of each effect are estimated in turn with the effects, so many times. */
const PASSES = 3

const LEAST_PRECISION = 1e-6

type Vector = Float64Array

export function regress(observations: Observation[], prior: Prior): Fit {
  const { columns, gram, moments, squares } = sumsOf(observations)
  const pairs = sum(observations.map(({ weight }) => weight))
  const unseen = varianceOf(prior)

  const solve = (variances: number[], noise: number) => {
    const covariance = inverse(
      gram.map((row, i) =>
        row.map((x, j) => x / noise + (i === j ? 1 / (variances[i] as number) : 0)),
      ),
    )
    return { covariance, means: Float64Array.from(covariance, (row) => dot(row, moments) / noise) }
  }
  const noiseOf = (residual: number): number =>
    (PRIOR_PAIRS * prior.noise + residual) / (PRIOR_PAIRS + pairs)

  let [variances, noise] = [gram.map(() => unseen), noiseOf(squares)]
  let { covariance, means } = solve(variances, noise)
  for (let pass = 1; pass < PASSES; pass++) {
    const explained = gram.map(
      (row, i) =>
        at(means, i) * (2 * at(moments, i) - dot(row, means)) - dot(row, covariance[i] as Vector),
    )
    noise = noiseOf(squares - sum(explained))
    // Taking its own prior out of an effect's posterior leaves what the pairs say of it.
    const seen = variances.map((variance, i) => {
      const posterior = at(covariance[i] as Vector, i)
      const precision = Math.max(LEAST_PRECISION, 1 / posterior - 1 / variance)
      return { mean: at(means, i) / posterior / precision, sd: precision ** -0.5 }
    })
    variances = priorVariances(seen, prior)
    ;({ covariance, means } = solve(variances, noise))
  }

  function of(contrast: Contrast): Normal {
    const terms = termsOf(contrast, columns)
    let [mean, variance] = [
      0,
      unseen * (contrast.plus.length + contrast.minus.length - terms.length),
    ]
    for (const { column, sign } of terms) {
      const row = covariance[column] as Vector
      mean += sign * at(means, column)
      for (const other of terms) variance += sign * other.sign * at(row, other.column)
    }
    return { mean, sd: Math.sqrt(variance) }
  }
  return { of, noise }
}

/** All that the regression needs of the observations. */
function sumsOf(observations: Observation[]) {
  const columns = new Map<string, number>()
  for (const { plus, minus } of observations)
    for (const factor of [...plus, ...minus])
      if (!columns.has(factor)) columns.set(factor, columns.size)

  const gram = Array.from(columns, () => new Float64Array(columns.size))
  const moments = new Float64Array(columns.size)
  let squares = 0
  for (const observation of observations) {
    const { difference, weight, reach } = observation
    const terms = termsOf(observation, columns)
    const precision = weight / reach
    squares += precision * difference ** 2
    for (const { column, sign } of terms) {
      const row = gram[column] as Vector
      moments[column] = at(moments, column) + precision * sign * difference
      for (const other of terms)
        row[other.column] = at(row, other.column) + precision * sign * other.sign
    }
  }
  return { columns, gram, moments, squares }
}

interface Term {
  column: number
  sign: number
}

/** Of each factor that has a column. */
function termsOf({ plus, minus }: Contrast, columns: Map<string, number>): Term[] {
  return [...plus, ...minus]
    .map((factor, nth) => ({ column: columns.get(factor) ?? -1, sign: nth < plus.length ? 1 : -1 }))
    .filter(({ column }) => column >= 0)
}

const at = (vector: Vector, index: number): number => vector[index] as number

const dot = (a: Vector, b: Vector): number =>
  a.reduce((total, x, index) => total + x * at(b, index), 0)

/** Gauss-Jordan elimination in place. A positive definite matrix needs no choice of pivots. */
function inverse(matrix: Vector[]): Vector[] {
  for (const [k, pivotRow] of matrix.entries()) {
    const pivot = at(pivotRow, k)
    pivotRow[k] = 1
    for (let j = 0; j < matrix.length; j++) pivotRow[j] = at(pivotRow, j) / pivot
    for (const row of matrix) {
      if (row === pivotRow) continue
      const factor = at(row, k)
      row[k] = 0
      for (let j = 0; j < matrix.length; j++) row[j] = at(row, j) - factor * at(pivotRow, j)
    }
  }
  return matrix
}
