/** Rollouts of one preset on `dev`: to price a night, and to tell the proposer what fails. */
import { Effect } from 'effect'
import { Unavailable } from '../../trajectories/base/unavailable.ts'
import type { Parts } from '../../trajectories/journal/results.ts'
import { totalTokens } from '../../trajectories/log/exchange.ts'
import { forecast, observedTasks } from '../campaign/forecast.ts'
import { Campaign, type CampaignWork, Inspector, Rollouts } from '../campaign/services.ts'
import { presetOf } from './stacks.ts'

/** So many rollouts of the champion price a night. */
const PILOT = 8

/** The first rollout runs alone, since nothing is known of what one may cost. */
export const runPilot: CampaignWork = Effect.gen(function* () {
  const campaign = yield* Campaign
  const rollouts = yield* Rollouts
  const { record, tasks, append } = campaign
  for (const size of [1, PILOT])
    yield* rollouts.of(record.champion, tasks.dev.slice(0, size), { stage: 'observe' })
  const pilot = record.onDev(record.champion)
  if (pilot.every(({ status, usage }) => status === 'failed' && totalTokens(usage) === 0))
    return yield* new Unavailable({
      message: `No run on dev got a reply from the model, so there is nothing to learn from. ${pilot[0]?.output}`,
    })
  yield* append({ type: 'campaign/priced', forecast: forecast(campaign) })
})

export const diagnoseIncumbent = (parts: Parts): CampaignWork =>
  Effect.gen(function* () {
    const campaign = yield* Campaign
    const rollouts = yield* Rollouts
    const { diagnose } = yield* Inspector
    const { record, tasks, append } = campaign
    const preset = presetOf(record, parts)
    const some = tasks.dev.slice(0, observedTasks(campaign))
    // Beside the champion, so that only the runs which its parts change are paid for.
    const sides = { incumbent: record.champion, candidate: preset }
    const pairs = yield* rollouts.paired(sides, some, { stage: 'observe' })
    const diagnosis = diagnose(pairs.map(({ candidate }) => candidate))
    yield* append({ type: 'incumbent/diagnosed', parts, preset, diagnosis })
  })
