/** A task's place in a JSONL suite: a line, and a folder beside the file for its patches and tests. */
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { z } from 'zod'
import { ifReadable } from '../../runtime/sandbox/paths.ts'
import { readOwnTask } from '../../tasks/formats/fields.ts'
import { rowsOf } from '../../tasks/formats/rows.ts'
import { withPaths } from '../../tasks/formats/sources.ts'
import type { UnsplitTask } from '../../tasks/task.ts'
import { at, BadInput, readText } from '../../trajectories/base/input.ts'
import { parseJson } from '../../trajectories/log/exchange.ts'

const JSONL = /\.(jsonl|ndjson)$/i

export const filesOf = (suite: string): string => resolve(suite.replace(JSONL, '.files'))

const textOf = (suite: string): string => (existsSync(suite) ? readText(suite) : '')

function refuse(suite: string, why: string): never {
  throw new BadInput({ message: `${suite}: ${why}` })
}

/** Throws unless more can be appended. */
export function tasksIn(suite: string): UnsplitTask[] {
  if (!JSONL.test(suite))
    refuse(suite, 'a task is added to a JSONL file; give --suite a name in .jsonl')
  const text = textOf(suite)
  const tasks = rowsOf(suite, text).map(({ place, value }) => readOwnTask(place, value))
  if (tasks.length > 0 && !text.split('\n').every((line) => !line.trim() || taskIn(line)))
    refuse(suite, 'it does not hold one task a line, so none can be appended')
  return tasks
}

/** Throws unless the task can go there. Gives the task of that id if it only waits for its solution. */
export function makeRoom(suite: string, id: string, run: string): UnsplitTask | undefined {
  const earlier = tasksIn(suite).find((task) => task.id === id)
  const isAwaited = z.object({ run: z.literal(run) }).safeParse(earlier?.metadata).success
  if (earlier && (earlier.solution || !isAwaited))
    refuse(suite, `it already has a task "${id}"; give this one another with --id`)
  const folder = join(filesOf(suite), id)
  if (!earlier && existsSync(folder))
    refuse(suite, `${folder} is in the way; remove it, or use --id`)
  return earlier
}

const taskIn = (line: string): UnsplitTask | undefined =>
  ifReadable(() => readOwnTask('', parseJson(line)))

/** A kill leaves the old file or the new one. */
function rewriteLines(suite: string, rewrite: (line: string) => string): void {
  const [file, lines] = [realpathSync(suite), textOf(suite).split('\n')]
  writeFileSync(`${file}.new`, lines.map(rewrite).join('\n'), { mode: statSync(file).mode })
  renameSync(`${file}.new`, file)
}

/** Moves the tasks of some groups into another. */
export function mergeGroups(suite: string, groups: string[], group: string): void {
  if (groups.length === 0) return
  rewriteLines(suite, (line) =>
    groups.includes(taskIn(line)?.group ?? '')
      ? JSON.stringify({ ...Object(parseJson(line)), group })
      : line,
  )
}

/** An `earlier` task is replaced where it stands, and keeps the fields that the user gave it. */
export function writeToSuite(suite: string, task: UnsplitTask, earlier?: UnsplitTask): object {
  return at(suite, () => {
    const own = join(filesOf(suite), task.id)
    mkdirSync(dirname(suite), { recursive: true })
    const { files, tests, ...moved } = withPaths(task, (path) => {
      const lasting = path === task.repo ? path : join(own, basename(path))
      if (lasting !== path) {
        rmSync(lasting, { recursive: true, force: true })
        cpSync(path, lasting, { recursive: true, verbatimSymlinks: true })
      }
      return relative(dirname(suite), lasting) || '.'
    })
    const written = { ...earlier, ...moved }
    const line = JSON.stringify(written)
    if (earlier) rewriteLines(suite, (old) => (taskIn(old)?.id === task.id ? line : old))
    else appendFileSync(suite, `${/[^\n]$/.test(textOf(suite)) ? '\n' : ''}${line}\n`)
    return written
  })
}
