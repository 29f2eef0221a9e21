/** A campaign as one arm. It waits before its sealed test, so that the test is paid for apart. */

import { sum } from '../../../evals/statistics/index.ts'
import { SEALED_SHARE, typicalRollout } from '../../../evolver/campaign/budget.ts'
import { titleOf } from '../../../evolver/search/closing.ts'
import type { CampaignRecord } from '../../../evolver/state/record.ts'
import { findCampaign } from '../../cli/journals.ts'
import { call } from '../../library/call.ts'
import { evolve, resume } from '../../library/index.ts'
import type { Found } from './found.ts'
import { advance, callIn, expectCompleted } from './pieces.ts'
import {
  agentCommand,
  BUDGET,
  CAMPAIGN,
  CONDITIONS,
  SEARCH_HOURS,
  SEED,
  SPLITS,
} from './protocol.ts'
import { takeScore } from './scores.ts'
import { writeSuite } from './tasks.ts'

/** For each sealed task. That pays for one pair and the control, and not for a second trial. */
const SEALED_ROLLOUTS = 3.5
/** The clock must not make the test smaller. */
const SEALED_HOURS = 24

export async function campaign(home: string, proposer: keyof typeof CAMPAIGN): Promise<Found> {
  const status = await advance(home, (call) =>
    evolve({
      ...call,
      ...CONDITIONS,
      ...CAMPAIGN[proposer],
      ...(proposer === 'agent' && { proposerCommand: agentCommand('PROPOSER') }),
      suite: writeSuite(home),
      preset: SEED,
      autonomy: 'ask',
      maxTokens: BUDGET / (1 - SEALED_SHARE),
      maxHours: SEARCH_HOURS / (1 - SEALED_SHARE),
    }),
  )
  expectCompleted(home, status === 'waiting' ? await openSealedTasks(home) : status)

  const record = findCampaign(home)
  await takeScores(record, `theseus-${proposer}`)
  return foundIn(record)
}

async function openSealedTasks(home: string): Promise<string> {
  const record = findCampaign(home)
  const forTest = SPLITS.test * SEALED_ROLLOUTS * typicalRollout(record).tokens
  const maxTokens = Math.round(record.spending.total.tokens + forTest)
  await call('approve', { home, ids: record.night.challenger?.parts })
  return (await resume({ ...callIn(home), maxTokens, maxHours: SEALED_HOURS })).status
}

async function takeScores(record: CampaignRecord, arm: string): Promise<void> {
  const { plan, night } = record
  if (!night.challenger || !night.test?.tasks) return
  const presets = { 'hand-built': plan.preset, [arm]: night.challenger.preset }
  for (const [name, preset] of Object.entries(presets))
    await takeScore(
      name,
      plan.tasks.test.flatMap((task) => record.rollout(preset, task) ?? []),
    )
}

function foundIn({ plan, candidates, night, spending, runs }: CampaignRecord): Found {
  const { challenger, test } = night
  const sealed = [...runs.values()].filter(({ split }) => split === 'test')
  return {
    champion: challenger?.preset ?? plan.preset,
    claimed: challenger?.estimate.gain ?? 0,
    tokens: spending.total.tokens - sum(sealed.map(({ billedTokens }) => billedTokens)),
    proposals: candidates.length,
    mutations: candidates.map((candidate) => ({
      title: titleOf(candidate),
      isPart: !!challenger?.parts.includes(candidate.id),
      effect: candidate.effect,
    })),
    test,
  }
}
