/**
 * The events of a journal. Only what is declared here is stored, and a line that lacks any of it is
 * damage. So a new field is optional, or `migrations.ts` gives it to the lines of earlier releases.
 */

import { z } from 'zod'
import { event } from '../log/format.ts'
import { Preset } from '../log/preset.ts'
import { Budget } from './budget.ts'
import { CampaignPlan, EvalPlan, Refusal } from './plans.ts'
import {
  Challenger,
  Clash,
  Diagnosis,
  Ending,
  Forecast,
  Judged,
  Look,
  MutationEffect,
  PairDraw,
  Parts,
  Proposal,
  Reversal,
  Review,
  Rollout,
  Screening,
  SealedTest,
  Stack,
  Stage,
} from './results.ts'

export const JOURNAL_VERSION = 2

const text = z.string()
const version = z.number()
const candidate = text

export const JournalEvent = z.discriminatedUnion('type', [
  /** Before the run begins. `key` names its work. */
  event('run/started', { key: text, run: text }),
  event('run/abandoned', { run: text, tokens: z.number(), usd: z.number().nullable() }),
  event('rollout/finished', {
    /** In an eval its name, and in a campaign its fingerprint. */
    preset: text,
    rollout: Rollout,
    /** In an eval: whether it took another course than the first preset's. */
    diverged: z.boolean().optional(),
    /** In a campaign: what it was made for, and the run that it is paired with. */
    stage: Stage.optional(),
    candidate: candidate.optional(),
    against: text.optional(),
  }),

  event('eval/planned', { version, plan: EvalPlan }),
  event('eval/paused', { reason: text }),
  event('eval/resumed', { budget: Budget }),
  event('tasks/vetted', { refused: Refusal.array() }),
  event('eval/finished', {}),

  event('campaign/planned', { version, plan: CampaignPlan }),
  /** A further night, whose budget comes on top of what has been spent. */
  event('campaign/continued', { version, plan: CampaignPlan }),
  event('campaign/priced', { forecast: Forecast }),
  event('campaign/paused', { reason: text }),
  /** `version` is that of the lines from here on. Version 1 did not say. */
  event('campaign/resumed', { version: version.optional(), budget: Budget }),
  event('incumbent/diagnosed', { parts: Parts, preset: Preset, diagnosis: Diagnosis }),
  /** It has no more for this diagnosis. */
  event('proposer/exhausted', {}),
  event('candidate/proposed', { candidate, ...Proposal.shape }),
  /** The incumbent with this mutation, and the candidates that it cannot go without. */
  event('candidate/checked', { candidate, preset: Preset, needs: Parts }),
  event('candidate/reviewed', { candidate, ...Review.shape }),
  event('candidate/screened', { candidate, screening: Screening }),
  event('pairs/drawn', { pairs: PairDraw.array() }),
  /** The runs of each of those pairs. Null for one that has no score. */
  event('pairs/finished', { runs: z.tuple([text, text]).nullable().array() }),
  event('effects/estimated', { effects: z.record(text, MutationEffect), best: Stack.optional() }),
  event('candidate/adopted', { candidate, isLarge: z.boolean() }),
  event('clash/found', Clash.shape),
  /** `champion` is what a kept one makes of the champion. */
  event('candidate/judged', { candidate: Judged, champion: Preset.optional() }),
  event('search/ended', { ending: Ending }),
  /** `looks` are those that the home had taken at the sealed tasks by then. */
  event('challenger/chosen', { challenger: Challenger.nullable(), looks: z.number().optional() }),
  event('test/opened', { look: Look }),
  event('test/scored', { test: SealedTest }),
  event('campaign/finished', {}),
  event('champion/reverted', Reversal.shape),
])
export type JournalEvent = z.infer<typeof JournalEvent>
export type EventOf<Type extends JournalEvent['type']> = Extract<JournalEvent, { type: Type }>
