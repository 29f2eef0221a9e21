/**
 * A pool of small mutations whose true effects are known. A quarter give 2 to 5 points, 45% nothing,
 * and the rest do harm. Each moves a task's log-odds, by another amount on every task.
 */
import jStat from 'jstat'
import { mean, sum } from '../../../evals/statistics/index.ts'
import { dice, easeOf } from '../../../evolver/campaign/dice.fixture.ts'
import { times } from '../figures.ts'

/** Tasks beyond these are never searched on. */
export const SEARCH_TASKS = 200
const OTHER_TASKS = 1000
const LOG_ODDS_A_POINT = 0.08
/** Good mutations overlap: each further one shrinks their sum by so much. */
export const OVERLAP = 0.08
/** In a harsh pool one mutation in eight breaks every run, each part costs points, and so do some pairs. */
const HARSH = { part: 0.25, clash: 6, clashing: 0.03, broken: -100 }

export interface Pool {
  /** In log-odds, by task. */
  ease: number[]
  mutations: {
    isGood: boolean
    /** In log-odds, by task. */
    shifts: number[]
    /** In log-odds: what it costs beside each mutation of a lower number, and last by itself. */
    costs: number[]
  }[]
}

/** What a search returns. */
export interface Found {
  /** Numbers of mutations in the pool. */
  parts: number[]
  rollouts: number
}

export function poolOf(seed: number, size: number, isHarsh: boolean): Pool {
  const tasks = SEARCH_TASKS + OTHER_TASKS
  const ease = times(tasks, (task) => {
    const chance = 0.001 + 0.998 * easeOf(seed, task)
    return Math.log(chance / (1 - chance))
  })
  const mutations = times(size, (number) => {
    const [kind, strength] = [dice(seed, 10, number), dice(seed, 11, number)]
    const worst = isHarsh ? HARSH.broken : -25
    const harm = kind < (isHarsh ? 0.88 : 0.95) ? -2 - 4 * strength : worst
    const points = kind < 0.25 ? 2 + 3 * strength : kind < 0.7 ? 0 : harm
    const scale = (task: number): number =>
      points === HARSH.broken ? 1 : jStat.normal.inv(dice(seed, 12, number, task) || 0.5, 1, 1)
    const cost = (other: number): number =>
      other === number
        ? HARSH.part
        : HARSH.clash * Number(dice(seed, 13, number, other) < HARSH.clashing)
    return {
      isGood: points > 0,
      shifts: times(tasks, (task) => (points ? LOG_ODDS_A_POINT * points * scale(task) : 0)),
      costs: times(number + 1, (other) => (isHarsh ? LOG_ODDS_A_POINT * cost(other) : 0)),
    }
  })
  return { ease, mutations }
}

export function chanceIn({ ease, mutations }: Pool, numbers: number[], task: number): number {
  const parts = numbers.flatMap((number) => mutations[number] ?? [])
  const shift = (some: Pool['mutations']): number =>
    sum(some.map(({ shifts }) => shifts[task] ?? 0))
  const good = parts.filter(({ isGood }) => isGood)
  const logOdds =
    (ease[task] ?? 0) +
    shift(good) / (1 + OVERLAP * Math.max(0, good.length - 1)) +
    shift(parts.filter(({ isGood }) => !isGood)) -
    sum(parts.map(({ costs }) => sum(numbers.map((other) => costs[other] ?? 0))))
  return 1 / (1 + Math.exp(-logOdds))
}

/** In points, on the tasks that no search has run. */
export const trueGain = (pool: Pool, numbers: number[]): number =>
  100 *
  mean(
    times(
      OTHER_TASKS,
      (nth) => chanceIn(pool, numbers, SEARCH_TASKS + nth) - chanceIn(pool, [], SEARCH_TASKS + nth),
    ),
  )

export const gainsOf = (pools: Pool[], found: Found[]): number[] =>
  found.map(({ parts }, nth) => trueGain(pools[nth] as Pool, parts))
