/**
 * The slimmest preset that is no worse than the whole. The effects only suggest what to drop: what
 * is harmless alone may be missed together, and they were read off the same rollouts. So the
 * suggestions are tried on new ones.
 */
import { fingerprint, type Preset } from '../../runtime/presets/preset.ts'
import type { AblationPlan } from '../../trajectories/journal/ablation.ts'
import { totalTokens } from '../../trajectories/log/exchange.ts'
import type { EvalResults } from '../eval/results.ts'
import {
  ALPHA,
  differences,
  mean,
  type NoWorse,
  noWorse,
  pairedMeans,
  relativeChange,
} from '../statistics/index.ts'
import { having, namesOf } from './design.ts'
import { type ComponentEffect, pairsOf } from './effects.ts'

const WHOLE = 'whole'
const LESS = `${WHOLE} without `

export interface Tried extends NoWorse {
  /** The components that it lacks. */
  dropped: string[]
  units: number
  /** Both against the whole. */
  difference: number | null
  tokenChange: number | null
}

export const lacking = (base: Preset, design: AblationPlan, dropped: string[]): Preset =>
  having(
    base,
    design,
    namesOf(design).filter((name) => !dropped.includes(name)),
    dropped.length > 0 ? LESS + dropped.join(', ') : WHOLE,
  )

/**
 * From the most cautious to the boldest. Each drops all that the one before it does, and none
 * drops what a component that stays needs.
 */
export function slimmings(
  base: Preset,
  design: AblationPlan,
  effects: ComponentEffect[],
): Preset[] {
  const plainlyUseless = ({ finding }: ComponentEffect): boolean =>
    finding === 'harms' || finding === 'idle'
  const under = (most: number) => (each: ComponentEffect) =>
    plainlyUseless(each) ||
    (each.finding === 'unclear' && each.effect !== null && each.effect <= most)
  const seen = new Set([fingerprint(lacking(base, design, []))])
  return [plainlyUseless, under(0), under(design.margin / 2)]
    .map((drops) => {
      const needed = effects.filter((each) => !drops(each)).flatMap(({ needs }) => needs)
      return effects.filter((each) => drops(each) && !needed.includes(each.name))
    })
    .map((components) => components.map(({ name }) => name))
    .map((dropped) => lacking(base, design, dropped))
    .filter((preset) => seen.size < seen.add(fingerprint(preset)).size)
}

/** A bolder one counts only if those before it were shown too, so together they err at most by ALPHA. */
export function tryOut(candidates: Preset[], results: EvalResults, margin: number): Tried[] {
  let soFar = true
  return candidates.map(({ name }) => {
    const pairs = pairsOf(results, WHOLE, name)
    const gains = differences(pairs)
    const evidence = noWorse(gains, margin, ALPHA)
    soFar &&= evidence.shown
    return {
      dropped: name.slice(LESS.length).split(', '),
      ...evidence,
      shown: soFar,
      units: gains.length,
      difference: gains.length > 0 ? mean(gains) : null,
      tokenChange: relativeChange(pairedMeans(pairs, ({ usage }) => totalTokens(usage))),
    }
  })
}
