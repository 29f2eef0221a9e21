/**
 * The effects of many factors, from pairs of rollouts that differ in several at once: a Bayesian
 * linear regression on the pairs' differences, in which each task's own difficulty has cancelled.
 */
import { sum } from './averages.ts'
import { density, type Normal } from './normal.ts'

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

/** Most effects are small and a few are large, so that a large one is not mistaken for luck. */
export interface Prior {
  /** The standard deviations of the two kinds. */
  small: number
  large: number
  largeShare: number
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

type Matrix = Float64Array[]

export function regress(observations: Observation[], prior: Prior): Fit {
  const { columns, gram, moments, squares } = sumsOf(observations)
  const pairs = sum(observations.map(({ weight }) => weight))
  const unseen = priorVariance(prior, prior.largeShare)

  const solve = (variances: number[], noise: number) => {
    const covariance = inverse(
      gram.map((row, i) => row.map((x, j) => x / noise + (i === j ? 1 / at(variances, i) : 0))),
    )
    return { covariance, means: covariance.map((row) => dot(row, moments) / noise) }
  }
  const noiseOf = (residual: number): number =>
    (PRIOR_PAIRS * prior.noise + residual) / (PRIOR_PAIRS + pairs)

  let [variances, noise] = [gram.map(() => unseen), noiseOf(squares)]
  let { covariance, means } = solve(variances, noise)
  for (let pass = 1; pass < PASSES; pass++) {
    const explained = gram.map(
      (row, i) =>
        at(means, i) * (2 * at(moments, i) - dot(row, means)) - dot(row, at(covariance, i)),
    )
    noise = noiseOf(squares - sum(explained))
    variances = variances.map((variance, i) => {
      const posterior = { mean: at(means, i), sd: Math.sqrt(at(at(covariance, i), i)) }
      return priorVariance(prior, chanceOfLarge(posterior, variance, prior))
    })
    ;({ covariance, means } = solve(variances, noise))
  }

  function of(contrast: Contrast): Normal {
    const terms = termsOf(contrast, columns)
    let [mean, variance] = [
      0,
      unseen * (contrast.plus.length + contrast.minus.length - terms.length),
    ]
    for (const [i, x] of terms) {
      mean += x * at(means, i)
      for (const [j, y] of terms) variance += x * y * at(at(covariance, i), j)
    }
    return { mean, sd: Math.sqrt(variance) }
  }
  return { of, noise }
}

const priorVariance = ({ small, large }: Prior, share: number): number =>
  share * large ** 2 + (1 - share) * small ** 2

/** The prior's `variance` is taken out of the posterior again, which leaves what the pairs alone say. */
function chanceOfLarge({ mean, sd }: Normal, variance: number, prior: Prior): number {
  const precision = Math.max(Number.EPSILON, sd ** -2 - 1 / variance)
  const seen = mean / sd ** 2 / precision
  const likelihood = (spread: number): number =>
    density({ mean: 0, sd: Math.sqrt(spread ** 2 + 1 / precision) }, seen)
  const large = prior.largeShare * likelihood(prior.large)
  return large / (large + (1 - prior.largeShare) * likelihood(prior.small)) || 1
}

/** All that the regression needs of the observations. */
function sumsOf(observations: Observation[]) {
  const columns = new Map<string, number>()
  for (const { plus, minus } of observations)
    for (const factor of [...plus, ...minus])
      columns.set(factor, columns.get(factor) ?? columns.size)

  const gram = Array.from(columns, () => new Float64Array(columns.size))
  const moments = new Float64Array(columns.size)
  let squares = 0
  for (const observation of observations) {
    const { difference, weight, reach } = observation
    const terms = termsOf(observation, columns)
    const precision = weight / reach
    squares += precision * difference ** 2
    for (const [i, x] of terms) {
      const row = at(gram, i)
      moments[i] = at(moments, i) + precision * x * difference
      for (const [j, y] of terms) row[j] = at(row, j) + precision * x * y
    }
  }
  return { columns, gram, moments, squares }
}

/** The column and the sign of each factor that has a column. */
function termsOf({ plus, minus }: Contrast, columns: Map<string, number>): [number, number][] {
  const signed = (factors: string[], sign: number): [number, number][] =>
    factors.filter((it) => columns.has(it)).map((it) => [columns.get(it) as number, sign])
  return [...signed(plus, 1), ...signed(minus, -1)]
}

const at = <A>(items: ArrayLike<A>, index: number): A => items[index] as A

const dot = (a: Float64Array, b: ArrayLike<number>): number =>
  a.reduce((total, x, index) => total + x * at(b, index), 0)

/** Gauss-Jordan elimination in place. A positive definite matrix needs no choice of pivots. */
function inverse(matrix: Matrix): Matrix {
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
