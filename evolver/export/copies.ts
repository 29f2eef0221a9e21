/** A journal may be older than the knowledge that two of its tasks are copies. Its suite has that now. */

import { Array as Arr } from 'effect'
import { ifReadable } from '../../runtime/sandbox/paths.ts'
import { unitsOf } from '../../tasks/splits.ts'
import { loadSuite } from '../../tasks/suite.ts'
import { type Task, unitOf } from '../../tasks/task.ts'
import type { CampaignPlan } from '../../trajectories/journal/plans.ts'
import type { JournalSummary } from '../../trajectories/journal/summary.ts'
import type { Episode } from './episode.ts'

/** Gives each episode on a copy its unit, and holds it out or seals it with any of its copies. */
export function withCopiesTied(episodes: Episode[], summaries: JournalSummary[]): Episode[] {
  const named = new Set(episodes.map(({ journal }) => journal))
  const amendments = new Map<string, Partial<Episode>>()
  for (const [path, users] of Object.entries(
    Arr.groupBy(summaries, ({ plan }) => plan?.suite.path ?? ''),
  )) {
    const copies =
      path && users.some(({ id }) => named.has(id)) ? copiesIn(path) : new Map<string, Task>()
    if (copies.size === 0) continue
    const unitsAmong = (ids: string[]): Set<string> =>
      new Set(ids.flatMap((id) => copies.get(id) ?? []).map(unitOf))
    const sealed = unitsAmong(users.flatMap((user) => (user.isOpen && drawnBy(user).test) || []))

    for (const user of users) {
      const { rollouts } = user
      const { gate = [], test = [] } = drawnBy(user)
      const ran = rollouts.filter(({ split }) => split !== 'dev').map(({ task }) => task)
      const heldOut = unitsAmong([...ran, ...gate, ...test])
      for (const { id, task, taskHash } of rollouts) {
        const copy = copies.get(task)
        if (!copy || copy.hash !== taskHash) continue
        const unit = unitOf(copy)
        amendments.set(id, {
          unit,
          ...((heldOut.has(unit) || copy.split === 'test') && { isHeldOut: true }),
          ...(sealed.has(unit) && { barred: 'sealed' }),
        })
      }
    }
  }
  return episodes.map((episode) => ({ ...episode, ...amendments.get(episode.run) }))
}

/** An eval's plan has no splits. */
const drawnBy = ({ plan }: JournalSummary): Partial<CampaignPlan['tasks']> =>
  plan && 'proposer' in plan ? plan.tasks : {}

/** By id. A suite that has since gone or broken tells of none. */
function copiesIn(path: string): Map<string, Task> {
  const tasks = ifReadable(() => loadSuite(path).tasks) ?? []
  const copies = unitsOf(tasks).filter((unit) => unit.some(({ tie }) => tie))
  return new Map(copies.flat().map((task) => [task.id, task]))
}
