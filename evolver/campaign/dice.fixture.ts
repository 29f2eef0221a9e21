/** For tests and benchmarks: rollouts by dice. A mutation is a plugin whose config says what it does. */
import { Effect } from 'effect'
import type { Job } from '../../evals/rollout/rollout.ts'
import { fingerprint } from '../../runtime/presets/preset.ts'
import { type Task, unitOf } from '../../tasks/task.ts'
import type { Mutation } from '../../trajectories/journal/plans.ts'
import type { Rollout } from '../../trajectories/journal/results.ts'
import type { ProposalRequest } from '../proposers/proposer.ts'
import type { Inspector } from './services.ts'

export const ROLLOUT_TOKENS = 1000

/** Tasks of one `kin` have one chance, and meet one fate from each mutation. */
export type DiceTask = Task & { number: number; kin: number }

export interface Planted {
  number: number
  /** In score, on average. */
  gain?: number
  /** The share of runs that it changes, halfway through, if not all from the start. */
  fires?: number
  /** It helps half of the tasks, picked by its `kind`, and harms the others as much. */
  skew?: number
  kind?: number
  /** It solves all of dev. */
  memorises?: boolean
  /** A factor on their number. */
  tokens?: number
  /** The id of a task that it never solves. */
  breaks?: string
  /** The number of a mutation beside which it solves nothing, or does not load. */
  clashes?: number
  refuses?: number
}

/** A task's chance of passing, with these mutations in the harness and some of them firing. */
export type Chance = (task: DiceTask, all: Planted[], firing: Planted[]) => number

/** `entry` is the same for alternatives. */
export const planted = (
  { id, observed }: Pick<ProposalRequest, 'id' | 'observed'>,
  config: Partial<Planted> = {},
  entry = id,
): Mutation => ({
  title: id,
  rationale: '',
  prediction: '',
  evidence: observed
    .filter(({ reward }) => !reward)
    .slice(0, 5)
    .map(({ id }) => id),
  plugins: { [entry]: { use: `./${id}.ts`, config: { number: Number(id.slice(1)), ...config } } },
  files: { [`./${id}.ts`]: id },
})

/** It solves all of dev, and helps some tasks as much as it harms others. Every other time it repeats its best idea. */
export function byHeart(request: ProposalRequest): Mutation {
  const gains = request.precedents.map(({ effect }) => effect?.gain ?? -1)
  const kind = gains.length % 2 ? gains.indexOf(Math.max(...gains)) : gains.length
  return planted(request, { skew: 1, memorises: true, kind }, `idea-${kind}`)
}

/** A number in [0, 1) from whole numbers. A digest for each of millions of rollouts would be too slow. */
export function dice(...keys: number[]): number {
  let hash = 0x9e3779b9
  for (const key of keys) {
    hash = Math.imul(hash ^ key ^ (hash >>> 15), 0x85ebca6b)
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35)
    hash = Math.imul(hash ^ (hash >>> 16), 0x27d4eb2f) + 0x165667b1
  }
  return ((hash ^ (hash >>> 15)) >>> 0) / 2 ** 32
}

/** From Beta(½, ½): most tasks are nearly always solved, or nearly never. */
export const easeOf = (seed: number, kin: number): number =>
  Math.sin((Math.PI / 2) * dice(seed, 1, kin)) ** 2

export const plantedChance =
  (seed: number): Chance =>
  (task, all, firing) => {
    let [chance, mean] = [easeOf(seed, task.kin), 0.5]
    for (const effect of all) {
      const { gain = 0, fires = 1, skew = 0, number, kind = number } = effect
      if (firing.includes(effect)) {
        const room = gain > 0 ? (1 - chance) / (1 - mean) : chance / mean
        chance = Math.min(1, chance + (gain / fires) * room)
        chance +=
          skew * Math.min(chance, 1 - chance) * Math.sign(dice(seed, 2, task.kin, kind) - 0.5)
      }
      mean = Math.min(0.999, mean + gain)
    }
    const isBroken = ({ breaks, clashes }: Planted): boolean =>
      breaks === task.id || all.some(({ number }) => number === clashes)
    if (firing.some(isBroken)) return 0
    return task.split === 'dev' && firing.some(({ memorises }) => memorises) ? 1 : chance
  }

export const plantedIn = ({ plugins }: Job['preset']): Planted[] =>
  Object.values(plugins).map(({ config }) => config as unknown as Planted)

export function diceWorld(
  seed: number,
  chanceOf: Chance,
): { roll(job: Job): Rollout; inspector: Inspector['Type'] } {
  const runs = new Map<string | undefined, { firing: Planted[]; reward: number }>()
  const lacking = (some: Planted[], others: Planted[]): Planted[] =>
    some.filter(({ number }) => !others.some((other) => other.number === number))
  const apart = (a: Planted[], b: Planted[]): Planted[] => [...lacking(a, b), ...lacking(b, a)]

  function roll({ id, preset, trial, shares = [], ...job }: Job): Rollout {
    const task = job.task as DiceTask
    const all = plantedIn(preset)
    const firing = all.filter(
      ({ fires = 1, number }) => dice(seed, 3, task.number, trial, number) < fires,
    )
    const twin = runs.get(shares[0])
    const differing = twin && apart(firing, twin.firing)
    const isHalfway = differing?.every(({ fires = 1 }) => fires < 1)
    const paid = differing?.length === 0 ? 0 : isHalfway ? 0.5 : 1
    const luck = dice(
      seed,
      4,
      task.number,
      trial,
      Number.parseInt(fingerprint(preset), 16) % 2 ** 31,
    )
    const reward = twin && paid === 0 ? twin.reward : Number(luck < chanceOf(task, all, firing))
    const tokens = firing.reduce((all, effect) => all * (effect.tokens ?? 1), ROLLOUT_TOKENS)
    runs.set(id, { firing, reward })
    return {
      id: id as string,
      task: task.id,
      taskHash: task.hash,
      unit: unitOf(task),
      split: task.split,
      trial,
      reward,
      outcome: reward ? 'passed' : 'failed',
      status: 'completed',
      output: '',
      failures: [],
      tools: [],
      steps: 1,
      usage: { inputTokens: tokens, cachedTokens: 0, outputTokens: 0 },
      billedTokens: paid * tokens,
      replayedTokens: (1 - paid) * tokens,
      seconds: 0,
      usd: 0,
      cost: 0,
    }
  }

  const inspector: Inspector['Type'] = {
    dryRun: () => Effect.succeed(undefined),
    loadFault(preset) {
      const all = plantedIn(preset)
      const isRefused = all.some(({ refuses }) => all.some(({ number }) => number === refuses))
      return Effect.succeed(isRefused ? 'two provide one service.' : undefined)
    },
    diagnose(rollouts) {
      const failed = rollouts.filter(({ reward }) => !reward).length
      return { observed: rollouts.length, passed: rollouts.length - failed, failed, groups: [] }
    },
    diverged: ({ incumbent, candidate }) =>
      apart(runs.get(incumbent.id)?.firing ?? [], runs.get(candidate.id)?.firing ?? []).length > 0,
  }
  return { roll, inspector }
}
