/** For tests and benchmarks: the real campaign and scheduler, with dice for rollouts and no files. */
import { Context, Effect, Layer } from 'effect'
import type { Job } from '../../evals/rollout/rollout.ts'
import { Runner } from '../../evals/rollout/runner.ts'
import { schedulerLayer } from '../../evals/scheduler/scheduler.ts'
import { Workbench } from '../../runtime/workbench.ts'
import type { Split } from '../../tasks/task.ts'
import { seedFor } from '../../trajectories/base/random.ts'
import { JOURNAL_VERSION, type JournalEvent } from '../../trajectories/journal/events.ts'
import { CHANGES, type Mutation } from '../../trajectories/journal/plans.ts'
import type { Rollout } from '../../trajectories/journal/results.ts'
import { makePlan, type Terms } from '../planning/plan.ts'
import { weighedOf } from '../planning/tasks.ts'
import { type ProposalRequest, Proposer } from '../proposers/proposer.ts'
import { Lineage } from '../release/lineage.ts'
import { CampaignRecord } from '../state/record.ts'
import { runCampaign } from './campaign.ts'
import {
  type Chance,
  type DiceTask,
  diceWorld,
  plantedChance,
  ROLLOUT_TOKENS,
} from './dice.fixture.ts'
import { countAlike, Looks, type Question } from './looks.ts'
import { policyFor, rolloutsLayer } from './rollouts.ts'
import { Campaign, Inspector } from './services.ts'

const CONCURRENCY = 4

export interface Setting extends Partial<Terms>, Partial<Record<Split, number>> {
  /** So many tasks in a row are one group. */
  related?: number
  nights?: number
  chance?: Chance
  /** May change a rollout. */
  spoil?(rollout: Rollout, job: Job): Rollout
  /** Those of the home, which other campaigns may have added to. */
  looks?: Question[]
}

export interface Simulated {
  record: CampaignRecord
  events: JournalEvent[]
  /** The tokens that were paid on all but sealed tasks, in rollouts. */
  paid: number
}

/** `propose` gives undefined when it has no more. */
export async function simulate(
  { dev = 60, gate = 300, test = 150, related = 1, nights = 1, looks = [], ...setting }: Setting,
  name: string,
  propose: (request: ProposalRequest) => Mutation | undefined,
): Promise<Simulated> {
  const seed = seedFor(name)
  const { chance = plantedChance(seed), spoil = (rollout) => rollout, ...terms } = setting
  let number = 0
  const make = (split: Split, length: number): DiceTask[] =>
    Array.from({ length }, () => {
      const [id, kin] = [`t${number}`, Math.floor(number / related)]
      const group = related > 1 ? `${kin}` : undefined
      return { id, hash: id, number: number++, kin, group, split } as DiceTask
    })
  const tasks = { dev: make('dev', dev), gate: make('gate', gate), test: make('test', test) }
  const plan = makePlan({ ...USUAL, seed, ...terms }, tasks, {
    id: 'campaign-0',
    looks: 0,
  } as never)

  const record = new CampaignRecord(plan)
  const result: Simulated = { record, events: [], paid: 0 }
  const append = (event: JournalEvent): Effect.Effect<void> =>
    Effect.sync(() => {
      record.apply(event, 0)
      result.events.push(event)
      if (event.type === 'rollout/finished' && event.rollout.split !== 'test')
        result.paid += event.rollout.billedTokens / ROLLOUT_TOKENS
    })

  const { roll, inspector } = diceWorld(seed, chance)
  const run = (job: Job): Effect.Effect<Rollout> => Effect.sync(() => spoil(roll(job), job))
  const weighed = weighedOf(tasks, seed)
  const suite = { tasks: [] } as never
  const world = Context.empty().pipe(
    Context.add(Campaign, { record, append, tasks, weighed, suite, concurrency: CONCURRENCY }),
    Context.add(Workbench, {} as never),
    Context.add(Runner, { run, isSpent: () => false } as never),
    Context.add(Inspector, inspector),
    Context.add(Lineage, { commit: () => Effect.succeed('commit'), handOver: () => Effect.void }),
    Context.add(Looks, {
      taken: (question) => countAlike(looks, question),
      take: (question) => looks.push(question) && countAlike(looks, question),
    }),
    Context.add(Proposer, {
      propose: (request) =>
        Effect.sync(() => propose(request)).pipe(
          Effect.map((mutation) => mutation && { mutation }),
        ),
    }),
  )
  const services = rolloutsLayer.pipe(
    Layer.provide(
      schedulerLayer({ record, append }, { ...policyFor(plan, CONCURRENCY), waitMinutes: 0 }),
    ),
    Layer.provideMerge(Layer.succeedContext(world)),
  )
  for (let night = 1; night <= nights; night++) {
    if (night > 1)
      Effect.runSync(append({ type: 'campaign/continued', version: JOURNAL_VERSION, plan }))
    await Effect.runPromise(Effect.provide(runCampaign(), services))
  }
  return result
}

const USUAL: Terms = {
  preset: { name: 'seed', plugins: {} },
  proposer: { kind: 'catalogue' },
  seed: 1,
  budget: {},
  autonomy: 'auto',
  rights: { changes: [...CHANGES], frozen: [] },
  pinned: [],
  evidence: [],
  margin: 0.05,
  tokensPerPoint: 0.2,
}
