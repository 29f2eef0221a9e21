/** What a campaign works with. `start.ts` provides the real things, and the simulation others. */
import { Context, type Effect } from 'effect'
import type { HeldJournal } from '../../evals/scheduler/held-journal.ts'
import type { Work } from '../../evals/scheduler/scheduler.ts'
import type { Pair } from '../../evals/statistics/index.ts'
import type { Preset } from '../../runtime/presets/preset.ts'
import type { Suite } from '../../tasks/suite.ts'
import type { Task } from '../../tasks/task.ts'
import type { Unavailable } from '../../trajectories/base/unavailable.ts'
import type { Diagnosis, Rollout, Stage } from '../../trajectories/journal/results.ts'
import type { Drawn } from '../planning/tasks.ts'
import type { Proposer } from '../proposers/proposer.ts'
import type { Lineage } from '../release/lineage.ts'
import type { CampaignRecord } from '../state/record.ts'
import type { Looks } from './looks.ts'

/** The campaign at hand: its journal, and its tasks. */
export class Campaign extends Context.Tag('Campaign')<
  Campaign,
  HeldJournal<CampaignRecord> & {
    tasks: Drawn
    /** Those of them that pairs are weighed on. */
    weighed: Task[]
    suite: Suite
    concurrency: number
  }
>() {}

/** Trials share no replies. Those from 1 on are a diagnosis's, a screen's and a pinned task's. */
export const TRIALS = { probe: 0, check: 5, weigh: 6 }

export interface WantedPair {
  sides: Pair<Preset>
  task: Task
  trial: number
}

export interface RolloutPurpose {
  stage: Stage
  trial?: number
  candidate?: string
}

export class Rollouts extends Context.Tag('Rollouts')<
  Rollouts,
  {
    of(preset: Preset, tasks: Task[], purpose: RolloutPurpose): Work<Rollout[]>
    /** The candidate is served the incumbent's replies for as long as it asks the same. */
    paired(sides: Pair<Preset>, tasks: Task[], purpose: RolloutPurpose): Work<Pair[]>
    /** Likewise where neither side is the incumbent, so that an error may be the doing of either. */
    weigh(pairs: WantedPair[]): Work<void>
    /** What is on record of a pair, if that is both of its rollouts. */
    known(sides: Pair<Preset>, task: Task, trial: number): Pair | undefined
    /** A new rollout, which only shows whether the model answers. */
    probe(preset: Preset, task: Task, stage: Stage): Work<Rollout>
  }
>() {}

/** What can be learnt from sandboxes and logs, with no model. */
export class Inspector extends Context.Tag('Inspector')<
  Inspector,
  {
    /** Why the candidate does not load, or what it leaves behind when it unloads. */
    dryRun(sides: Pair<Preset>): Effect.Effect<string | undefined, Unavailable>
    /** Why a preset whose plugins have each had a dry run does not load. */
    loadFault(preset: Preset): Effect.Effect<string | undefined, Unavailable>
    diagnose(rollouts: Rollout[]): Diagnosis
    /** Whether two runs made different requests. */
    diverged(pair: Pair): boolean
  }
>() {}

export type CampaignServices = Campaign | Rollouts | Inspector | Proposer | Lineage | Looks

export type CampaignWork<A = void> = Work<A, CampaignServices>
