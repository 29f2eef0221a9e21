/** What a night's budget will buy, and what gain that can find and confirm. */
import { unitsOf } from '../../tasks/splits.ts'
import { plus, times } from '../../trajectories/journal/budget.ts'
import type { Forecast } from '../../trajectories/journal/results.ts'
import { confirmableGain, findableGain } from '../planning/power.ts'
import { pairsLeft, reserve, reservedPairs, typicalPair, typicalRollout } from './budget.ts'
import { alphaOf } from './looks.ts'
import type { Campaign } from './services.ts'

/** With fewer pairs for each candidate than this, only large effects show. */
const PAIRS_PER_CANDIDATE = 25
/** A tenth of the search may go to one diagnosis. */
const OBSERVED = { least: 8, perPair: 0.2 }

/** How many `dev` tasks a diagnosis runs. */
export const observedTasks = (campaign: Campaign['Type']): number =>
  Math.min(
    campaign.tasks.dev.length,
    Math.max(OBSERVED.least, Math.floor(OBSERVED.perPair * pairsLeft(campaign))),
  )

export function forecast(campaign: Campaign['Type']): Forecast {
  const { record, tasks } = campaign
  const pairs = Math.max(0, Math.floor(pairsLeft(campaign)))
  const planned = record.plan.candidates ?? Math.ceil(pairs / PAIRS_PER_CANDIDATE)
  const affordable = Math.min(planned, Math.ceil(pairs / PAIRS_PER_CANDIDATE))

  const sealedPairs = Math.floor(reservedPairs(campaign))
  const sealed = tasks.test.slice(0, sealedPairs)
  const trials = Math.round(sealedPairs / sealed.length)
  const test = { units: unitsOf(sealed).length, trials, alpha: alphaOf(record.plan.looks + 1) }

  const [rollout, whole] = [
    typicalRollout(record),
    plus(times(pairs, typicalPair(campaign)), reserve(campaign)),
  ]
  return {
    rollout: { ...rollout, usd: rollout.usd ?? 0 },
    campaign: { ...whole, usd: whole.usd ?? 0 },
    planned,
    affordable,
    power: { pairs, findable: findableGain(affordable, pairs), confirmable: confirmableGain(test) },
  }
}
