/** An exercise: a few files to edit, and hidden tests that a language's usual runner runs on them. */
import { BadInput } from '../../../../trajectories/base/input.ts'
import { shellWord, writeFileCommand } from '../../../../trajectories/base/shell-word.ts'
import type { Files, ReadTask, Refusal } from '../../../task.ts'
import type { Contents } from '../../format.ts'

/** Beyond the tests' own limit, so that an endless loop is a failure and not a verifier that hung. */
const SPARE_SECONDS = 30

export interface Runner extends Pick<ReadTask, 'needs' | 'install' | 'installFolder' | 'env'> {
  /** Runs the tests in the current folder. */
  command: string
  /** For `grep -E`: what the runner prints once tests have passed. Code can exit with 0 before that. */
  success: string
}

export interface Exercise extends Pick<ReadTask, 'id' | 'instruction' | 'group' | 'family'> {
  /** What the agent starts with. */
  files: Files
  /** Those of them that count. */
  editable: string[]
  /** A folder in which the agent may add further source files. */
  openFolder?: string
  /** Its tests may pass from the start, so they only count once a file has changed. */
  isRefactoring?: boolean
  /** What the agent never sees. It takes the place of a file of the same name. */
  hidden: Files
  reference: Files
  runner: Runner
  seconds: number
}

export function exerciseTask(exercise: Exercise): ReadTask {
  const { editable, openFolder, isRefactoring, hidden, reference, runner, seconds, ...task } =
    exercise
  const { command, success, ...environment } = runner
  const edited = editable.map(shellWord).join(' ')
  return {
    ...task,
    ...environment,
    tests: { ...task.files, ...hidden },
    // The tests run in a copy of /tests, so no test, setting or plugin that the agent wrote is there.
    verify: [
      'mkdir ~/exercise && cd ~/exercise && cp -R /tests/. . || exit',
      `for file in ${edited}; do cp "/app/$file" "$file" || exit 1; done`,
      ...(openFolder ? [`cp -Rn /app/${openFolder}/. ${openFolder}`] : []),
      ...(isRefactoring
        ? ['if diff -rqw /tests . >/dev/null; then echo Nothing has changed.; exit 1; fi']
        : []),
      `timeout -k 1 ${seconds} bash -ec ${shellWord(command)} 2>&1 | tail -c 100000 > ~/output`,
      'status=$PIPESTATUS; cat ~/output',
      `case $status in 0) ;; 124) echo The tests took over ${seconds} s.; exit 1 ;; *) exit 1 ;; esac`,
      `grep -aqE ${shellWord(success)} ~/output || { echo The tests did not run to their end.; exit 1; }`,
    ].join('\n'),
    verifySeconds: seconds + SPARE_SECONDS,
    solution: Object.entries(reference)
      .map(([path, text]) => writeFileCommand(path, text))
      .join('\n'),
  }
}

/** Reads each exercise, by its id. One that is damaged is refused, and the others still load. */
export function readExercises(
  root: string,
  scope: string,
  readers: [id: string, read: () => Omit<Exercise, 'id'>][],
): Contents {
  const tasks: ReadTask[] = []
  const refused: Refusal[] = []
  for (const [id, read] of readers) {
    try {
      tasks.push(exerciseTask({ id, ...read() }))
    } catch (error) {
      refused.push({ task: id, reason: (error as Error).message })
    }
  }
  if (tasks.length > 0) return { tasks, refused, scope }
  throw new BadInput({ message: refused[0]?.reason ?? `${root}: there are no tasks in it` })
}
