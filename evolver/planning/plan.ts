/** All that a night of a campaign fixes before it spends anything. */

import { Record } from 'effect'
import type { Conditions } from '../../runtime/workbench.ts'
import type { Task } from '../../tasks/task.ts'
import { readJournal } from '../../trajectories/journal/journal.ts'
import type { CampaignPlan } from '../../trajectories/journal/plans.ts'
import { isCampaign, journalIds } from '../../trajectories/store/home.ts'
import type { Drawn } from './tasks.ts'

/** What the user decides. */
export type Terms = Pick<
  CampaignPlan,
  | ('preset' | 'proposer' | 'seed' | 'candidates' | 'budget' | 'autonomy')
  | ('rights' | 'pinned' | 'evidence' | 'margin' | 'tokensPerPoint')
>

/** What the machine and the home add to that. */
type Facts = Conditions &
  Pick<CampaignPlan, 'id' | 'source' | 'suite' | 'refused' | 'earlierUse' | 'looks'>

export const makePlan = (terms: Terms, tasks: Drawn, facts: Facts): CampaignPlan => ({
  ...facts,
  ...terms,
  tasks: Record.map(tasks, (ofSplit) => ofSplit.map(({ id }) => id)),
})

/** An eval, or a search on tasks that were not yet sealed, is no look. Yet someone may have chosen by it. */
export function earlierUse(home: string, sealed: Task[]): CampaignPlan['earlierUse'] {
  const hashes = new Set(sealed.map(({ hash }) => hash))
  const ranAny = (id: string): boolean => {
    for (const event of readJournal(home, id)) {
      if (event.type !== 'rollout/finished' || !hashes.has(event.rollout.taskHash)) continue
      if (!isCampaign(id) || event.rollout.split !== 'test') return true
    }
    return false
  }
  return { test: journalIds(home).filter(ranAny) }
}
