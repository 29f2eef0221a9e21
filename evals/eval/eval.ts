/** The rollouts that an eval wants: each preset on each task, in each trial. */
import { existsSync } from 'node:fs'
import { Effect } from 'effect'
import type { Preset } from '../../runtime/presets/preset.ts'
import { Workbench } from '../../runtime/workbench.ts'
import type { Task } from '../../tasks/task.ts'
import type { BadInput } from '../../trajectories/base/input.ts'
import type { Unavailable } from '../../trajectories/base/unavailable.ts'
import { sameCourse, wholeRecording } from '../../trajectories/compare/recording.ts'
import type { EvalPlan } from '../../trajectories/journal/plans.ts'
import type { Rollout } from '../../trajectories/journal/results.ts'
import { trajectoryPath } from '../../trajectories/store/home.ts'
import { presetsIn } from '../ablation/draws.ts'
import { Runner, sortOut } from '../rollout/runner.ts'
import { type ScheduleOptions, schedule } from '../scheduler/schedule.ts'
import { ERROR_STREAK, Scheduler, type Wanted } from '../scheduler/scheduler.ts'
import { EvalRecord, keyOf } from './record.ts'
import type { Result } from './results.ts'

export const runEval = (
  planned: EvalPlan,
  options: ScheduleOptions<EvalRecord>,
): Effect.Effect<EvalRecord, Unavailable | BadInput, Workbench> =>
  Effect.flatMap(Workbench, ({ home, concurrency }) => {
    const { suite } = options
    // The further ones are set up and verified while the others have their places at the model.
    const atOnce = 2 * concurrency - 1
    const policy = { atOnce, retries: planned.retries, errorStreak: ERROR_STREAK }

    return schedule(EvalRecord, planned, { ...options, ...policy }, ({ record, append }) =>
      Effect.gen(function* () {
        const scheduler = yield* Scheduler
        const { plan, spending } = record
        const known = new Map(suite.tasks.map((task) => [task.id, task]))
        const tasks = plan.tasks.flatMap((task) => known.get(task) ?? [])
        const { fit, refused } = yield* sortOut(tasks, suite, yield* Runner)
        yield* append({ type: 'tasks/vetted', refused: [...suite.refused, ...refused] })

        const presetsFor = presetsIn(plan)
        const work = Effect.suspend(() => {
          const queue = rounds(fit, plan.trials)
          // The presets take turns, so that each can share the others' replies, and all have met the same tasks.
          const lane = Effect.gen(function* () {
            for (const [task, trial] of queue)
              for (const preset of presetsFor(task.id, trial))
                yield* scheduler.once(wanted(home, record, preset, task, trial))
          }).pipe(Effect.catchTag('OutOfBudget', () => Effect.void))
          return Effect.replicateEffect(lane, atOnce, { concurrency: atOnce, discard: true })
        })
        yield* scheduler.waitOutOutages(work, () => spending.total.tokens > 0)
        if (record.isThrough) yield* append({ type: 'eval/finished' })
      }),
    )
  })

function* rounds(tasks: Task[], trials: number): Generator<[Task, number]> {
  for (let trial = 1; trial <= trials; trial++) for (const task of tasks) yield [task, trial]
}

function wanted(
  home: string,
  record: EvalRecord,
  preset: Preset,
  task: Task,
  trial: number,
): Wanted<Result> {
  const { presets, seed } = record.plan
  const resultOf = ({ name }: Preset): Result | undefined => record.attempt(name, task.id, trial)
  const hasLog = ({ id }: Result): boolean => existsSync(trajectoryPath(home, id))
  const shares = (): string[] =>
    [preset, ...presets]
      .map(resultOf)
      .flatMap((it) => (it?.billedTokens && hasLog(it) ? it.id : []))

  function diverged({ id, reward }: Rollout): boolean | undefined {
    const first = preset.name === presets[0]?.name ? undefined : resultOf(presets[0] as Preset)
    if (!first || first.outcome === 'error' || !hasLog(first)) return undefined
    return (
      first.reward !== reward ||
      !sameCourse(wholeRecording(home, first.id), wholeRecording(home, id))
    )
  }

  return {
    key: keyOf(preset.name, task.id, trial),
    job: (own) => ({ preset, task, trial, seed, shares: [...new Set([...own, ...shares()])] }),
    latest: () => resultOf(preset),
    about: (rollout) => ({ preset: preset.name, diverged: diverged(rollout) }),
  }
}
