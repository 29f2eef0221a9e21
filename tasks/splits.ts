import { Array as Arr } from 'effect'
import { BadInput } from '../trajectories/base/input.ts'
import { draw, shuffled } from '../trajectories/base/random.ts'
import { type Split, type Task, type UnsplitTask, unitOf } from './task.ts'

/**
 * Gives every task a split: the one that it or its group names, or else a draw by name, of about
 * 25% dev, 45% gate and 30% test. Adding tasks to a suite moves no task to another split.
 */
export function assignSplits<T extends UnsplitTask>(tasks: T[]): (T & { split: Split })[] {
  const named = new Map<string, Split>()
  for (const task of tasks) {
    const earlier = named.get(unitOf(task))
    if (task.split && earlier && task.split !== earlier) {
      throw new BadInput({
        message: `${unitOf(task)} has tasks in both ${earlier} and ${task.split}; give them one split`,
      })
    }
    if (task.split) named.set(unitOf(task), task.split)
  }
  return tasks.map((task) => ({ ...task, split: named.get(unitOf(task)) ?? drawSplit(task) }))
}

function drawSplit(task: UnsplitTask): Split {
  const lot = draw('split', unitOf(task))
  if (lot < 0.25) return 'dev'
  return lot < 0.7 ? 'gate' : 'test'
}

/** Whether anyone has chosen splits, rather than leave them all to the draw. */
export const hasOwnSplits = (tasks: Task[]): boolean =>
  tasks.some((task) => task.split !== drawSplit(task))

export const inSplit = (tasks: Task[], split: Split): Task[] =>
  tasks.filter((task) => task.split === split)

/** The tasks of one unit of evidence. */
export type Unit = Arr.NonEmptyArray<Task>

export const unitsOf = (tasks: Task[]): Unit[] => Object.values(Arr.groupBy(tasks, unitOf))

/** Whole units that hold about `size` tasks, spread evenly over the families, in random order. */
export function sample(tasks: Task[], size: number, seed: number): Task[] {
  const turns = new Map<string | undefined, number>()
  const dealt = shuffled(unitsOf(tasks), 'sample', seed)
    .map((unit) => {
      const turn = turns.get(unit[0].family) ?? 0
      turns.set(unit[0].family, turn + 1)
      return { unit, turn }
    })
    .sort((a, b) => a.turn - b.turn)

  const chosen: Unit[] = []
  let count = 0
  for (const { unit } of dealt) {
    if (count >= size) break
    chosen.push(unit)
    count += unit.length
  }
  return shuffled(chosen, 'order', seed).flat()
}
