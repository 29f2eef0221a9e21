/** Which components each side of a pair has. All is drawn before the first rollout, and kept in the plan. */
import { isDeepStrictEqual } from 'node:util'
import { Effect } from 'effect'
import type { Preset } from '../../runtime/presets/preset.ts'
import { BadInput } from '../../trajectories/base/input.ts'
import { draws, shuffled } from '../../trajectories/base/random.ts'
import type { AblationPlan, Component, Halves } from '../../trajectories/journal/ablation.ts'
import type { EvalPlan } from '../../trajectories/journal/plans.ts'
import { sum } from '../statistics/index.ts'
import { having, namesOf, needsOf } from './design.ts'

/** The names of the components on each side. */
export type SidesOf = (task: string, trial: number) => [string[], string[]]

/** Draws of one pair, before it is taken that too few halves load. */
const ATTEMPTS = 50

const areRivals = (a: Component, b: Component): boolean =>
  Object.entries(a.change).some(
    ([id, entry]) => Object.hasOwn(b.change, id) && !isDeepStrictEqual(entry, b.change[id]),
  )

const coins = (count: number, key: unknown[]): number[] =>
  draws(count, key).map((lot) => (lot < 0.5 ? 1 : -1))

/**
 * Draws sides, as 1 or -1, so that any two components are together about as often as apart. Coins
 * alone would blur their effects where tasks are few. Each side stays as likely as the other.
 */
function balancer(count: number): (key: unknown[]) => number[] {
  /** For each two components, how much more often they have been together than apart. */
  let excess = Array.from({ length: count }, () => Array<number>(count).fill(0))
  return (key) => {
    const tosses = coins(count, key)
    const signs = tosses.map(() => 0)
    const sign = (index: number): number => signs[index] as number
    for (const [index, row] of shuffled([...excess.entries()], key))
      signs[index] =
        -Math.sign(sum(row.map((lean, other) => lean * sign(other)))) || (tosses[index] as number)
    excess = excess.map((row, one) => row.map((lean, other) => lean + sign(one) * sign(other)))
    return signs
  }
}

/**
 * Each component is drawn a side. One that cannot be there sits the pair out, which is also
 * what tells it from the one that it needs, or from its rival.
 */
export const drawHalves = (
  base: Preset,
  design: AblationPlan,
  { pairs, seed }: { pairs: number; seed: number },
  loads: (preset: Preset) => Effect.Effect<boolean>,
): Effect.Effect<Halves, BadInput> =>
  Effect.gen(function* () {
    const { components } = design
    const balanced = balancer(components.length)
    const known = new Map<string, boolean>()
    const needs = (component: Component): string[] => needsOf(design, component)

    const works = Effect.fnUntraced(function* (side: Component[]) {
      const names = namesOf({ components: side }).sort()
      const fits = (one: Component): boolean =>
        needs(one).every((name) => names.includes(name)) && !side.some((it) => areRivals(one, it))
      if (!side.every(fits)) return false
      const key = names.join()
      if (!known.has(key)) known.set(key, yield* loads(having(base, design, names)))
      return known.get(key) as boolean
    })

    /** As many as work together. What is needed comes first, and chance decides between rivals. */
    const fitted = Effect.fnUntraced(function* (drawn: Component[], key: unknown[]) {
      if (yield* works(drawn)) return drawn
      const side: Component[] = []
      for (const one of shuffled(drawn, key).sort((a, b) => needs(a).length - needs(b).length))
        if (yield* works([...side, one])) side.push(one)
      return (yield* works(side)) ? side : undefined
    })

    const drawPair = Effect.fnUntraced(function* (pair: number) {
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const key = [seed, 'halves', pair, attempt]
        // What would even out the earlier pairs may be just what does not load.
        const signs = attempt === 0 ? balanced(key) : coins(components.length, key)
        const first = components.filter((_, index) => signs[index] === 1)
        const a = yield* fitted(first, key)
        const b = yield* fitted(
          components.filter((it) => !first.includes(it)),
          key,
        )
        if (a && b)
          return components
            .map((it) => (a.includes(it) ? 'a' : b.includes(it) ? 'b' : '-'))
            .join('')
      }
      return yield* new BadInput({
        message: `${base.name} does not load with both halves of these components, in ${ATTEMPTS} draws. Name fewer of them, or use --one-at-a-time.`,
      })
    })

    return { base: base.name, draws: yield* Effect.forEach(Array(pairs).keys(), drawPair) }
  })

export function sidesIn({ tasks, ablation }: EvalPlan): SidesOf {
  const names = ablation ? namesOf(ablation) : []
  const places = new Map(tasks.map((task, index) => [task, index]))
  return (task, trial) => {
    const draw = ablation?.halves?.draws[(trial - 1) * tasks.length + (places.get(task) as number)]
    const side = (letter: string): string[] => names.filter((_, index) => draw?.[index] === letter)
    return [side('a'), side('b')]
  }
}

/** What an eval runs on a task: its presets, or the halves that they stand for. */
export function presetsIn(plan: EvalPlan): (task: string, trial: number) => Preset[] {
  const { presets, ablation } = plan
  if (!ablation?.halves) return () => presets
  const sidesOf = sidesIn(plan)
  return (task, trial) =>
    sidesOf(task, trial).map((names, side) => having(presets[side] as Preset, ablation, names))
}
