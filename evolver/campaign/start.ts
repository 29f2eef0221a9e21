/** Plans a campaign, and starts or resumes it with the real services. */
import { Effect, Layer, type Scope } from 'effect'
import { sortOut } from '../../evals/rollout/runner.ts'
import { type HeldJournal, holdJournal, type Watch } from '../../evals/scheduler/held-journal.ts'
import { type ScheduleOptions, schedule } from '../../evals/scheduler/schedule.ts'
import { Scheduler } from '../../evals/scheduler/scheduler.ts'
import { Spending } from '../../evals/scheduler/spending.ts'
import { conditionsOf, Workbench } from '../../runtime/workbench.ts'
import { BadInput, reading } from '../../trajectories/base/input.ts'
import type { Unavailable } from '../../trajectories/base/unavailable.ts'
import { JOURNAL_VERSION } from '../../trajectories/journal/events.ts'
import type { CampaignPlan } from '../../trajectories/journal/plans.ts'
import { newId } from '../../trajectories/store/home.ts'
import { earlierUse, makePlan, type Terms } from '../planning/plan.ts'
import {
  type Draw,
  drawTasks,
  tasksAgain,
  weighedOf,
  withEarlier,
  withoutRefused,
} from '../planning/tasks.ts'
import { usersRuns } from '../planning/users-runs.ts'
import { type ProposerOptions, proposerLayer } from '../proposers/choice.ts'
import { Lineage, openLineage } from '../release/lineage.ts'
import { CampaignRecord } from '../state/record.ts'
import { runCampaign } from './campaign.ts'
import { inspectorLayer } from './inspector.ts'
import { Looks, looksIn, questionAbout } from './looks.ts'
import { policyFor, rolloutsLayer } from './rollouts.ts'
import { Campaign } from './services.ts'

export interface CampaignOptions extends ScheduleOptions<CampaignRecord>, ProposerOptions {
  /** Where it stops early. */
  until?(record: CampaignRecord): boolean
}

/**
 * Draws the tasks and leaves out those that cannot run. Nothing is spent, and nothing written.
 * With an `earlier` record, it plans that campaign's next night.
 */
export const planCampaign = (
  { sizes, source, ...terms }: Terms & Pick<Draw, 'sizes'> & Pick<CampaignPlan, 'source'>,
  options: CampaignOptions,
  earlier?: CampaignRecord,
): Effect.Effect<CampaignPlan, Unavailable | BadInput, Workbench> =>
  Effect.gen(function* () {
    const workbench = yield* Workbench
    const { home } = workbench
    const { tasks: _, refused: unread, ...suite } = options.suite
    const id = earlier?.plan.id ?? newId('campaign')

    const runner = yield* options.openRunner({ id, suite, spending: new Spending(terms.budget) })
    const fresh = yield* reading(() => drawTasks(options.suite, { ...terms, sizes }))
    const drawn = earlier ? withEarlier(options.suite, earlier, fresh) : fresh
    const { refused } = yield* sortOut(Object.values(drawn).flat(), suite, runner)
    return yield* reading(() => {
      const tasks = withoutRefused(drawn, refused)
      const evidence = usersRuns(home, terms.evidence, [...tasks.gate, ...tasks.test])
      const presets = [terms.preset, earlier?.champion ?? terms.preset]
      return makePlan({ ...terms, evidence }, tasks, {
        ...conditionsOf(earlier?.plan ?? workbench),
        ...{ id, suite, source, refused: [...unread, ...refused] },
        earlierUse: earlierUse(home, tasks.test),
        looks: looksIn(home).taken(questionAbout(workbench.model, presets, tasks.test)),
      })
    })
  }).pipe(Effect.scoped)

/** Begins the next night of a finished campaign. `startCampaign` then carries it out. */
export const continueCampaign = (
  plan: CampaignPlan,
  options: CampaignOptions,
): Effect.Effect<void, Unavailable | BadInput, Workbench> =>
  Effect.gen(function* () {
    const { home, model } = yield* Workbench
    const { record, append } = yield* holdCampaign(home, plan.id, options)
    if (!record.isFinished || model !== plan.model)
      return yield* new BadInput({
        message: record.isFinished
          ? `${plan.id} ran on ${plan.model}, and cannot go on with ${model}.`
          : `${plan.id} has been taken up meanwhile.`,
      })
    yield* append({ type: 'campaign/continued', version: JOURNAL_VERSION, plan })
  }).pipe(Effect.scoped)

/** From its start, or from wherever its journal ends. */
export const startCampaign = (
  plan: CampaignPlan,
  options: CampaignOptions,
): Effect.Effect<CampaignRecord, Unavailable | BadInput, Workbench> =>
  Effect.flatMap(Workbench, ({ home, concurrency }) =>
    schedule(CampaignRecord, plan, { ...options, ...policyFor(plan, concurrency) }, (journal) => {
      const { record, append } = journal
      const { suite, until } = options
      const tasks = tasksAgain(suite, plan.tasks)
      const campaign = {
        ...journal,
        tasks,
        weighed: weighedOf(tasks, plan.seed),
        suite,
        concurrency,
      }
      const services = Layer.mergeAll(
        rolloutsLayer,
        inspectorLayer,
        proposerLayer(plan.proposer, options),
        Layer.effect(Lineage, openLineage(home, record.plan, record.head)),
        Layer.succeed(Looks, looksIn(home)),
      ).pipe(Layer.provideMerge(Layer.succeed(Campaign, campaign)))
      const pauseIfUnfinished = Effect.when(
        append({ type: 'campaign/paused', reason: '' }),
        () => !record.isFinished && record.pause === undefined,
      )

      return Effect.flatMap(Scheduler, (scheduler) =>
        scheduler.waitOutOutages(runCampaign(until), () => !!record.nights[0]?.forecast),
      ).pipe(Effect.provide(services), Effect.ensuring(pauseIfUnfinished))
    }),
  )

/** For a review or a revert. No other process can have the campaign until the scope closes. */
export const holdCampaign = (
  home: string,
  id: string,
  watch?: Watch<CampaignRecord>,
): Effect.Effect<HeldJournal<CampaignRecord>, Unavailable | BadInput, Scope.Scope> =>
  holdJournal(home, id, () => CampaignRecord.read(home, id) as CampaignRecord, watch)
