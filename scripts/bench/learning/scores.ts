/** The sealed tasks are run once for each arm: by its campaign's own test, or else here. */
import { join } from 'node:path'
import type { EvalRecord } from '../../../evals/eval/record.ts'
import { groups } from '../../../evals/statistics/averages.ts'
import { type Scored, sum } from '../../../evals/statistics/index.ts'
import { savePreset } from '../../../runtime/presets/files.ts'
import type { Preset } from '../../../runtime/presets/preset.ts'
import { BadInput } from '../../../trajectories/base/input.ts'
import type { Rollout } from '../../../trajectories/journal/results.ts'
import { totalTokens } from '../../../trajectories/log/exchange.ts'
import { findRecord } from '../../cli/journals.ts'
import { type EvalOptions, evaluate } from '../../library/index.ts'
import { advance, expectCompleted, piece } from './pieces.ts'
import { CONDITIONS } from './protocol.ts'
import { writeSuite } from './tasks.ts'

export interface Sheet {
  /** By task. It has passed if any trial has. */
  outcomes: Record<string, Scored['outcome']>
  tokensPerTask: number
}

export const scored = ({ outcomes }: Sheet): Scored[] =>
  Object.entries(outcomes).map(([unit, outcome]) => ({ unit, outcome }))

/** `preset` is needed only if the arm has no score yet. */
export const sealedScore = (arm: string, preset?: Preset, options?: EvalOptions): Promise<Sheet> =>
  piece(`${arm}.sealed`, async (home) => {
    if (!preset) throw new BadInput({ message: `The champion of ${arm} is not on record.` })
    const folder = join(home, 'preset')
    savePreset(preset, folder)
    const sealed = { suite: writeSuite(home), split: 'test', preset: folder } as const
    const status = await advance(home, (call) =>
      evaluate({ ...call, ...CONDITIONS, ...options, ...sealed }),
    )
    expectCompleted(home, status)
    return sheetOf((findRecord(home) as EvalRecord).results.results)
  })

/** An arm that has a score already keeps it. */
export const takeScore = (arm: string, rollouts: Rollout[]): Promise<Sheet> =>
  piece(`${arm}.sealed`, async () => sheetOf(rollouts))

function sheetOf(rollouts: Pick<Rollout, 'task' | 'outcome' | 'usage'>[]): Sheet {
  const best = groups(rollouts, ({ task }) => task).map(
    (trials) => trials.find(({ outcome }) => outcome === 'passed') ?? trials[0],
  )
  return {
    outcomes: Object.fromEntries(best.map(({ task, outcome }) => [task, outcome])),
    tokensPerTask: sum(rollouts.map(({ usage }) => totalTokens(usage))) / best.length,
  }
}
