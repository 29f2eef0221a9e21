/** The rollouts that a campaign wants, alone or in pairs. */
import { Effect, Layer } from 'effect'
import {
  ERROR_STREAK,
  type Policy,
  Scheduler,
  type Wanted,
  type Work,
} from '../../evals/scheduler/scheduler.ts'
import type { Pair } from '../../evals/statistics/index.ts'
import { fingerprint, type Preset } from '../../runtime/presets/preset.ts'
import { differences } from '../../runtime/run/harness.ts'
import { type Task, unitOf } from '../../tasks/task.ts'
import { Unavailable } from '../../trajectories/base/unavailable.ts'
import type { CampaignPlan } from '../../trajectories/journal/plans.ts'
import type { Rollout, Stage } from '../../trajectories/journal/results.ts'
import { type CampaignRecord, keyOf } from '../state/record.ts'
import { affords } from './budget.ts'
import { Campaign, type RolloutPurpose, Rollouts, TRIALS, type WantedPair } from './services.ts'

export const policyFor = (plan: CampaignPlan, atOnce: number): Omit<Policy, 'waitMinutes'> => ({
  atOnce,
  retries: 1,
  errorStreak: Math.min(ERROR_STREAK, plan.tasks.dev.length),
})

export const rolloutsLayer: Layer.Layer<Rollouts, never, Campaign | Scheduler> = Layer.effect(
  Rollouts,
  Effect.zipWith(Campaign, Scheduler, (campaign, scheduler) => {
    const { record, concurrency } = campaign

    const probe = (preset: Preset, task: Task, stage: Stage): Work<Rollout> =>
      scheduler.attempt(wanted(campaign, preset, task, { stage, trial: TRIALS.probe }))

    /** `sound` has just done the same task, so an error is the suspect's doing, or else an outage. */
    const suspected = (
      suspect: Wanted<Rollout>,
      sound: Preset,
      task: Task,
      stage: Stage,
    ): Work<Rollout> =>
      Effect.gen(function* () {
        const rollout = yield* scheduler.once({ ...suspect, isSuspect: true })
        if (rollout.status !== 'error') return rollout
        const { outcome, problem = '' } = yield* probe(sound, task, stage)
        if (outcome === 'error') return yield* new Unavailable({ message: problem })
        return yield* scheduler.attempt({ ...suspect, isToBlame: true })
      })

    const pair = (sides: Pair<Preset>, task: Task, purpose: RolloutPurpose): Work<Pair> =>
      Effect.gen(function* () {
        const { stage, trial } = purpose
        const incumbent = yield* scheduler.once(
          wanted(campaign, sides.incumbent, task, { stage, trial }),
        )
        if (incumbent.outcome === 'error') return { incumbent, candidate: incumbent }
        const against = { run: incumbent.id, preset: sides.incumbent }
        const other = wanted(campaign, sides.candidate, task, purpose, against)
        return { incumbent, candidate: yield* suspected(other, sides.incumbent, task, stage) }
      })

    /** The champion shows whether an error of the first side is that side's own. */
    const weigh = ({ sides, task, trial }: WantedPair): Work<void> =>
      Effect.gen(function* () {
        const purpose = { stage: 'weigh', trial } as const
        const { champion } = record
        const first = wanted(campaign, sides.incumbent, task, purpose)
        const isSuspect = fingerprint(sides.incumbent) !== fingerprint(champion)
        let rollout = yield* scheduler.once({ ...first, isSuspect })
        if (rollout.outcome === 'error' && isSuspect) {
          const retried = yield* pair(
            { incumbent: champion, candidate: sides.incumbent },
            task,
            purpose,
          )
          rollout = retried.candidate
        }
        if (rollout.outcome === 'error') return
        const against = { run: rollout.id, preset: sides.incumbent }
        yield* suspected(
          wanted(campaign, sides.candidate, task, purpose, against),
          champion,
          task,
          'weigh',
        )
      })

    return {
      of: (preset, tasks, purpose) =>
        forAll(tasks, concurrency, (task) =>
          scheduler.once(wanted(campaign, preset, task, purpose)),
        ),
      paired: (sides, tasks, purpose) =>
        forAll(tasks, concurrency, (task) => pair(sides, task, purpose)),
      weigh: (pairs) => Effect.asVoid(forAll(pairs, concurrency, weigh)),
      known(sides, task, trial) {
        const incumbent = onRecord(record, sides.incumbent, task, trial)
        const candidate =
          incumbent?.outcome === 'error'
            ? incumbent
            : onRecord(record, sides.candidate, task, trial)
        return incumbent && candidate && { incumbent, candidate }
      },
      probe,
    }
  }),
)

/** The task may have been edited since, or have turned out to be a copy of another. */
function onRecord(
  record: CampaignRecord,
  preset: Preset,
  task: Task,
  trial: number,
): Rollout | undefined {
  const rollout = record.rollout(preset, task.id, trial)
  if (!rollout || rollout.taskHash !== task.hash) return undefined
  return task.tie ? { ...rollout, unit: unitOf(task) } : rollout
}

/** `against` is the rollout whose replies it is served, and that one's preset. */
function wanted(
  campaign: Campaign['Type'],
  preset: Preset,
  task: Task,
  { stage, candidate, trial = 1 }: RolloutPurpose,
  against?: { run: string; preset: Preset },
): Wanted<Rollout> {
  const { record } = campaign
  const { plan } = record
  return {
    key: keyOf(fingerprint(preset), task.id, trial),
    job: (own) => ({
      preset: candidate ? { ...preset, name: `${plan.preset.name} (${candidate})` } : preset,
      task,
      trial,
      seed: plan.seed,
      shares: against ? [against.run, ...own] : own,
      // Only a plugin that is on trial alone has a process to itself.
      apart: candidate && against ? Object.keys(differences(against.preset, preset)) : [],
    }),
    latest: () => onRecord(record, preset, task, trial),
    about: () => ({ stage, candidate, preset: fingerprint(preset), against: against?.run }),
    isAffordable: () => affords(campaign, candidate ? preset : undefined),
  }
}

/** A failure lets the others finish, since they have been paid for in part. */
const forAll = <Item, A>(
  items: Item[],
  concurrency: number,
  work: (item: Item) => Work<A>,
): Work<A[]> =>
  Effect.suspend(() => {
    let failure: Work<never> | undefined
    const unlessFailed = (item: Item) =>
      Effect.suspend(() => failure ?? work(item)).pipe(
        Effect.catchAll((error) => {
          failure ??= Effect.fail(error)
          return Effect.void
        }),
      )
    return Effect.flatMap(
      Effect.forEach(items, unlessFailed, { concurrency }),
      (results) => failure ?? Effect.succeed(results as A[]),
    )
  })
