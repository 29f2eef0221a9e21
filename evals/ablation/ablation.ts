/** An ablation is two evals: one of the components, and one of the slimmer presets that it suggests. */

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, Record } from 'effect'
import { inspectPreset } from '../../runtime/inspect/inspect.ts'
import { PRESET_FILE, saveIfFree, savePreset } from '../../runtime/presets/files.ts'
import { Workbench } from '../../runtime/workbench.ts'
import type { BadInput } from '../../trajectories/base/input.ts'
import { seedFor } from '../../trajectories/base/random.ts'
import type { Unavailable } from '../../trajectories/base/unavailable.ts'
import type { AblationPlan } from '../../trajectories/journal/ablation.ts'
import type { EvalPlan } from '../../trajectories/journal/plans.ts'
import { journalPath, SECOND_EVAL } from '../../trajectories/store/home.ts'
import { runEval } from '../eval/eval.ts'
import { EvalRecord } from '../eval/record.ts'
import type { ScheduleOptions } from '../scheduler/schedule.ts'
import { ALPHA, unitsToShowNoWorse } from '../statistics/index.ts'
import { baseOf } from './design.ts'
import { sidesIn } from './draws.ts'
import type { ComponentEffects } from './effects.ts'
import { effectsInHalves } from './halves.ts'
import { effectsOneAtATime } from './one-at-a-time.ts'
import { lacking, slimmings, type Tried, tryOut } from './slimming.ts'

export interface Ablation extends ComponentEffects, Pick<AblationPlan, 'mode' | 'passedOver'> {
  base: string
  slimmest: {
    margin: number
    /** The fewest units of evidence that can show a harmless change to be no worse. */
    unitsNeeded: number
    tried: Tried[]
    /** What the written preset lacks. */
    dropped: string[]
    /** Absent until the ablation is through, and if its components do not load together. */
    path?: string
  }
}

export const secondOf = (home: string, { id }: EvalPlan): EvalRecord | undefined =>
  existsSync(journalPath(home, id + SECOND_EVAL))
    ? EvalRecord.read(home, id + SECOND_EVAL)
    : undefined

export const effectsOf = ({ plan, results }: EvalRecord, design: AblationPlan): ComponentEffects =>
  design.halves
    ? effectsInHalves(design, results, sidesIn(plan))
    : effectsOneAtATime(design, results)

const ownFolder = (home: string, { id }: EvalPlan): string => join(home, 'presets', id)

/** The home's folder serves too where `--out` has come into other use meanwhile. */
const folderOf = (home: string, plan: EvalPlan, { out }: AblationPlan): string =>
  out && !existsSync(ownFolder(home, plan)) ? out : ownFolder(home, plan)

/** Goes on from the eval of the components: tries the slimmer presets, and writes the slimmest. */
export const slim = (
  first: EvalRecord,
  design: AblationPlan,
  options: ScheduleOptions<EvalRecord>,
): Effect.Effect<void, Unavailable | BadInput, Workbench> =>
  Effect.gen(function* () {
    const { home } = yield* Workbench
    const { plan, spending } = first
    const base = baseOf(plan)
    const whole = lacking(base, design, [])
    if (!first.isThrough || (yield* inspectPreset(whole)).problem) return

    const candidates = slimmings(base, design, effectsOf(first, design).components)
    if (candidates.length > 0) {
      const budget = Record.filter(spending.left, Number.isFinite)
      const presets = [whole, ...candidates]
      const anew = {
        id: plan.id + SECOND_EVAL,
        seed: seedFor(plan.seed, 'slim'),
        ablation: undefined,
        budget,
      }
      if (!(yield* runEval({ ...plan, ...anew, presets }, { ...options, budget })).isThrough) return
    }
    const { dropped } = ablationOf(home, first, design).slimmest
    const slimmest = { ...lacking(base, design, dropped), name: `${base.name}-slim` }
    if (!saveIfFree(slimmest, folderOf(home, plan, design)))
      savePreset(slimmest, ownFolder(home, plan))
  })

export function ablationOf(home: string, first: EvalRecord, design: AblationPlan): Ablation {
  const { mode, passedOver, margin } = design
  const second = secondOf(home, first.plan)
  const tried = second ? tryOut(second.plan.presets.slice(1), second.results, margin) : []
  const folder = folderOf(home, first.plan, design)
  const isWritten =
    first.isThrough && (!second || second.isThrough) && existsSync(join(folder, PRESET_FILE))
  return {
    base: baseOf(first.plan).name,
    mode,
    ...effectsOf(first, design),
    passedOver,
    slimmest: {
      margin,
      unitsNeeded: unitsToShowNoWorse(margin, ALPHA),
      tried,
      dropped: tried.findLast(({ shown }) => shown)?.dropped ?? [],
      path: isWritten ? folder : undefined,
    },
  }
}
