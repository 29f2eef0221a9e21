/** For tests and benchmarks: whole events, of which the caller gives what matters to it. */
import { type EventOf, type JournalEvent, JOURNAL_VERSION as version } from './events.ts'
import type { CampaignPlan } from './plans.ts'
import type { FinishedRun, MutationEffect, Rollout } from './results.ts'

export const USAGE = { inputTokens: 1000, cachedTokens: 400, outputTokens: 100 }

const PLAN = {
  ...{ model: 'm', source: {}, seed: 1, budget: {}, givenLimits: {} },
  suite: { name: 's', hash: 'hash', scope: '' },
  network: { setup: false, tasks: false },
  limits: {
    ...{ steps: 9, tokens: 9000, contextTokens: 9000, replyTokens: 900 },
    ...{ seconds: 9, pluginSeconds: 9, memoryMb: 900, diskMb: 900 },
  },
}

export const evalPlanned = (id: string): EventOf<'eval/planned'> => ({
  type: 'eval/planned',
  version,
  plan: { ...PLAN, id, presets: [], tasks: [], trials: 1, retries: 0 },
})

export const campaignPlanned = (
  id: string,
  more: Partial<CampaignPlan> = {},
): EventOf<'campaign/planned'> => ({
  type: 'campaign/planned',
  version,
  plan: {
    ...PLAN,
    ...{ id, preset: { name: 'p', plugins: {} }, proposer: { kind: 'catalogue' } },
    ...{ autonomy: 'auto', pinned: [], evidence: [], margin: 0.05, tokensPerPoint: 0.2, looks: 0 },
    rights: { changes: [], frozen: [] },
    refused: [],
    earlierUse: { test: [] },
    tasks: { dev: [], gate: [], test: [] },
    ...more,
  },
})

export const runResult = (id: string): FinishedRun => ({
  ...{ id, status: 'completed', output: 'Done.', seconds: 1, steps: 1, failures: [], tools: [] },
  ...{ usage: USAGE, billedTokens: 1100, replayedTokens: 0, usd: 1, cost: null },
})

export const rolloutFinished = (
  id: string,
  { outcome = 'passed', ...more }: Partial<Rollout> = {},
): EventOf<'rollout/finished'> => ({
  type: 'rollout/finished',
  preset: 'p',
  rollout: {
    ...runResult(id),
    ...{ task: 't', taskHash: 'hash', unit: 't', split: 'dev', trial: 1 },
    ...{ outcome, reward: Number(outcome === 'passed'), ...more },
  },
})

/** The last events of a night that found nothing. */
export const NIGHT_ENDED: JournalEvent[] = [
  { type: 'search/ended', ending: 'budget' },
  { type: 'challenger/chosen', challenger: null },
  { type: 'campaign/finished' },
]

/** Its interval reaches `error` to either side. */
export const effectOf = (
  gain: number,
  error: number,
  more: Partial<MutationEffect> = {},
): MutationEffect => ({
  ...{ gain, interval: [gain - error, gain + error], tokens: 0, tokensInterval: [0, 0] },
  ...{ pairs: 1, wins: 0, losses: 0, ...more },
})
