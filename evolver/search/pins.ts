/** Only a task that the user pinned can veto alone, and not in a single pair. */
import { Effect } from 'effect'
import type { Pair } from '../../evals/statistics/index.ts'
import type { Preset } from '../../runtime/presets/preset.ts'
import { Campaign, type CampaignWork, Rollouts } from '../campaign/services.ts'
import { isLoss } from './pairs.ts'

export const PAIRS_TO_VETO = 4

/** The pinned tasks that the candidate loses every time. */
export const vetoes = (sides: Pair<Preset>, candidate?: string): CampaignWork<string[]> =>
  Effect.gen(function* () {
    const { record, tasks } = yield* Campaign
    const rollouts = yield* Rollouts
    let lost = tasks.dev.filter(({ id }) => record.plan.pinned.includes(id))
    for (let trial = 1; trial <= PAIRS_TO_VETO; trial++) {
      const pairs = yield* rollouts.paired(sides, lost, { stage: 'repeat', candidate, trial })
      lost = lost.filter((_, index) => isLoss(pairs[index] as Pair))
    }
    return lost.map(({ id }) => id)
  })
