/** Takes up an eval, an ablation or a campaign, from its start or from wherever its journal ends. */
import { existsSync } from 'node:fs'
import { Effect, type Scope } from 'effect'
import { conditionsOf, Workbench } from '../../runtime/workbench.ts'
import type { Suite } from '../../tasks/suite.ts'
import { BadInput } from '../../trajectories/base/input.ts'
import type { Unavailable } from '../../trajectories/base/unavailable.ts'
import type { Budget } from '../../trajectories/journal/budget.ts'
import { type JournalEvent, JOURNAL_VERSION as version } from '../../trajectories/journal/events.ts'
import { isCampaign, journalPath } from '../../trajectories/store/home.ts'
import { type OpenRunner, Runner } from '../rollout/runner.ts'
import { type Fold, type HeldJournal, holdJournal, type Watch } from './held-journal.ts'
import { abandon, type Policy, type Scheduler, schedulerLayer } from './scheduler.ts'

/** What a plan is carried out with. None of it bears on a score or a verdict. */
export interface ScheduleOptions<Record> extends Watch<Record> {
  suite: Suite
  openRunner: OpenRunner
  /** For all of the work, what was spent before included. It replaces the parts that it names. */
  budget: Budget
  /** For how long an outage is waited out. */
  waitMinutes: number
}

interface RecordClass<Record extends Fold> {
  new (plan: Record['plan']): Record
  read(home: string, id: string): Record | undefined
}

/** `work` runs under the plan's conditions, and only says which rollouts it wants. */
export const schedule = <Record extends Fold>(
  Record: RecordClass<Record>,
  plan: Record['plan'],
  options: ScheduleOptions<Record> & Policy,
  work: (
    journal: HeldJournal<Record>,
  ) => Effect.Effect<void, Unavailable | BadInput, Scheduler | Runner | Workbench | Scope.Scope>,
): Effect.Effect<Record, Unavailable | BadInput, Workbench> =>
  Effect.gen(function* () {
    const { id } = plan
    const workbench = yield* Workbench
    const { home, model } = workbench
    if (model !== plan.model)
      return yield* new BadInput({
        message: `${id} ran on ${plan.model}, and cannot go on with ${model}.`,
      })

    let earlier: Record | undefined
    const read = (): Record => {
      if (existsSync(journalPath(home, id))) earlier = Record.read(home, id)
      return earlier ?? new Record(plan)
    }
    const journal = yield* holdJournal(home, id, read, options)
    const { record, append } = journal
    if (record.isFinished) return record

    const { spending } = record
    const kind = isCampaign(id) ? 'campaign' : 'eval'
    yield* append(
      earlier
        ? { type: `${kind}/resumed`, version, budget: { ...spending.budget, ...options.budget } }
        : ({ type: `${kind}/planned`, version, plan } as JournalEvent),
    )
    // These were under way when the last process was killed.
    yield* Effect.forEach([...spending.underWay.keys()], (run) => abandon(home, journal, run))

    yield* work(journal).pipe(
      Effect.provide(schedulerLayer(journal, options)),
      Effect.provideServiceEffect(Runner, options.openRunner({ id, suite: plan.suite, spending })),
      Effect.provideService(Workbench, { ...workbench, ...conditionsOf(plan) }),
    )
    return record
  }).pipe(Effect.scoped)
