/** Which tasks a campaign uses, and for what. No outcome is known yet, so none can bias the draw. */

import { Record } from 'effect'
import { taskHash } from '../../tasks/formats/hash.ts'
import { hasOwnSplits, inSplit, sample, unitsOf } from '../../tasks/splits.ts'
import type { Suite } from '../../tasks/suite.ts'
import { type Refusal, type Split, type Task, unitOf } from '../../tasks/task.ts'
import { BadInput } from '../../trajectories/base/input.ts'
import { shuffled } from '../../trajectories/base/random.ts'
import type { CampaignPlan } from '../../trajectories/journal/plans.ts'
import type { CampaignRecord } from '../state/record.ts'

export type Drawn = Record<Split, Task[]>

export interface Draw extends Pick<CampaignPlan, 'seed' | 'pinned'> {
  /** The most tasks to draw from each split. */
  sizes: Record<Split, number>
}

/** Pairs are weighed on `gate`, which the proposer has not seen. `dev` fills that up to so many tasks. */
const LEAST_WEIGHED = 100
/** Fewer sealed units than this confirm hardly any gain. */
const LEAST_SEALED = 40

export function drawTasks(suite: Suite, { seed, sizes, pinned }: Draw): Drawn {
  const pins = pinnedTasks(suite, pinned)
  const units = new Set(pins.map(unitOf))
  // A pinned task is run for every candidate, and its runs are evidence, so it cannot be held out.
  const placed = withEnoughSealed(suite.tasks).map((task) =>
    units.has(unitOf(task)) ? moved(task, 'dev') : task,
  )
  const from = (split: Split): Task[] => sample(inSplit(placed, split), sizes[split], seed)
  const dev = new Set([...from('dev'), ...placed.filter(({ id }) => pinned.includes(id))])
  const drawn = { dev: [...dev], gate: from('gate'), test: from('test') }

  const empty = (['dev', 'test'] as const).find((split) => drawn[split].length === 0)
  if (!empty) return drawn
  throw new BadInput({
    message: `${suite.name} has no task in the split ${empty}, which a campaign needs. Add tasks that are no copies of others, or set "split" on some.`,
  })
}

const moved = (task: Task, split: Split): Task => ({ ...task, split })

/** `gate` fills the sealed test up, to at most two thirds of the suite, unless the user has set the splits. */
function withEnoughSealed(tasks: Task[]): Task[] {
  const wanted = Math.min(LEAST_SEALED, Math.floor((2 * unitsOf(tasks).length) / 3))
  const lacking = wanted - unitsOf(inSplit(tasks, 'test')).length
  if (lacking <= 0 || hasOwnSplits(tasks)) return tasks
  // The same for every seed, so that no campaign searches on what another one tests.
  const sealed = new Set(
    shuffled(unitsOf(inSplit(tasks, 'gate')), 'sealed')
      .slice(0, lacking)
      .flat(),
  )
  return tasks.map((task) => (sealed.has(task) ? moved(task, 'test') : task))
}

function pinnedTasks({ name, tasks }: Suite, ids: string[]): Task[] {
  return ids.map((id) => {
    const task = tasks.find((task) => task.id === id)
    if (!task) throw new BadInput({ message: `--pin: ${name} has no task "${id}".` })
    return task
  })
}

/** Related tasks lie apart in this order, so that a few pairs already cover many units. */
export const weighedOf = ({ gate, dev }: Drawn, seed: number): Task[] =>
  shuffled([...gate, ...dev].slice(0, Math.max(gate.length, LEAST_WEIGHED)), 'weighed', seed)

export function withoutRefused(drawn: Drawn, refused: Refusal[]): Drawn {
  const reasons = new Map(refused.map(({ task, reason }) => [task, reason]))
  return Record.map(drawn, (tasks, split) => {
    const [first] = tasks
    const fit = tasks.filter(({ id }) => !reasons.has(id))
    if (!first || fit.length > 0) return fit
    throw new BadInput({
      message: `No task of the split ${split} can run. ${first.id}: ${reasons.get(first.id)}`,
    })
  })
}

/** An earlier night's tasks, as far as the suite still has them, and those that have been drawn now. */
export function withEarlier(suite: Suite, { plan, runs }: CampaignRecord, drawn: Drawn): Drawn {
  const known = new Set(suite.tasks.map(({ id }) => id))
  const gone = [...runs.values()].filter(({ task, split }) => split !== 'test' && !known.has(task))
  const hashes = [...new Map(gone.map(({ task, taskHash }) => [task, taskHash]))]
  // A task that the search has run is not new for having a new id.
  const isRenamed = ({ hash: _, tie: __, ...task }: Task): boolean =>
    hashes.some(([id, hash]) => taskHash({ ...task, id }) === hash)
  const now = { ...drawn, dev: [...drawn.dev, ...drawn.test.filter(isRenamed)] }

  const both = (ids: string[], split: Split): string[] => [
    ...new Set([...ids.filter((id) => known.has(id)), ...now[split].map(({ id }) => id)]),
  ]
  return tasksAgain(suite, Record.map(plan.tasks, both))
}

/**
 * The tasks of a plan. It may be older than the knowledge that two of them are copies, and the copy
 * of a task that the search has used is no evidence, so each unit stays in its least held-out split.
 */
export function tasksAgain({ tasks }: Suite, ids: Record<Split, string[]>): Drawn {
  const known = new Map(tasks.map((task) => [task.id, task]))
  const from = (split: Split, seen: Task[]): Task[] => {
    const units = new Set(seen.map(unitOf))
    return ids[split]
      .map((id) => moved(known.get(id) as Task, split))
      .filter((task) => !units.has(unitOf(task)))
  }
  const dev = from('dev', [])
  const gate = from('gate', dev)
  return { dev, gate, test: from('test', [...dev, ...gate]) }
}
