/** The comparison's suite: MBPP without the sanitized tasks and their copies, which earlier work has run. */
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Struct } from 'effect'
import { unitsOf } from '../../../tasks/splits.ts'
import { loadSuite } from '../../../tasks/suite.ts'
import type { Split, Task } from '../../../tasks/task.ts'
import { BadInput } from '../../../trajectories/base/input.ts'
import { shuffled } from '../../../trajectories/base/random.ts'
import { CONDITIONS, MBPP, SPLITS } from './protocol.ts'

export type Row = Omit<Task, 'hash' | 'tie'>

/** Of tasks that are copies of each other, one is taken, so that each is a unit of evidence. */
export function drawRows(): Row[] {
  const used = new Set(tasksIn('sanitized-mbpp.json').map(({ id }) => id))
  const unused = unitsOf(tasksIn('mbpp.jsonl'))
    .filter((unit) => !unit.some(({ id }) => used.has(id)))
    .map(([first]) => Struct.omit(first, 'hash', 'tie'))
  return shuffled(unused, CONDITIONS.seed).map((row, place) => ({ ...row, split: splitAt(place) }))
}

function tasksIn(file: string): Task[] {
  const path = join(MBPP, file)
  if (existsSync(path)) return loadSuite(path).tasks
  throw new BadInput({ message: `There is no ${path}. Set MBPP to the folder that has ${file}.` })
}

function splitAt(place: number): Split {
  if (place < SPLITS.test) return 'test'
  return place < SPLITS.test + SPLITS.dev ? 'dev' : 'gate'
}

export function writeSuite(folder: string): string {
  const file = join(folder, 'mbpp.json')
  writeFileSync(file, JSON.stringify(drawRows()))
  return file
}
