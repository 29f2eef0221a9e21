/** Runs one commit's tests before it and after it, in the sandboxes that its task would have. */
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { Effect } from 'effect'
import { isSecretFile } from '../../runtime/sandbox/protection/secret-files.ts'
import { exposure } from '../../tasks/checks/exposure.ts'
import type { Task } from '../../tasks/task.ts'
import type { Unavailable } from '../../trajectories/base/unavailable.ts'
import { keepEnds } from '../../trajectories/log/transcript.ts'
import { applying } from '../capture/draft.ts'
import { type EnvironmentOptions, originOf } from '../environments/origin.ts'
import { checkout } from '../environments/sources.ts'
import type { TaskEffect } from '../environments/unfit.ts'
import { drawInputs } from '../verify/run-verifier.ts'
import { whyNoCandidate } from './candidate.ts'
import { type Commands, type Draft, diffOf, draftOf } from './draft.ts'
import { Drop } from './drop.ts'
import type { Commit, History } from './history.ts'
import { type Diff, requestOf } from './instruction.ts'
import { outcomesOf } from './outcomes.ts'

export interface TrialOptions extends Commands, EnvironmentOptions {
  repeats: number
  allowsSecrets?: boolean
}

export interface Trial extends Pick<Draft, 'task'> {
  request: string
  diff: Diff
  /** The tests that passed in each run. */
  before: Set<string>[]
  after: Set<string>[]
}

const KEPT_CHARACTERS = 600

type Install = (task: Task) => TaskEffect<unknown>

/** The cache keeps only an install that worked. One that fails is not to be repeated for each commit. */
export const installsOnce = (options: EnvironmentOptions): Effect.Effect<Install> =>
  Effect.cachedFunction(
    (task: Task) => originOf({ ...task, setup: undefined }, options),
    (a, b) => a.install === b.install && a.installCommit === b.installCommit,
  )

/** The task's files are left in `folder`. */
export const tryCommit = (
  history: History,
  commit: Commit,
  options: TrialOptions,
  install: Install,
  folder: string,
): Effect.Effect<Trial, Drop | Unavailable> =>
  Effect.gen(function* () {
    const unfit = whyNoCandidate(commit)
    if (unfit) return yield* unfit
    const diff = diffOf(history, commit)
    const request = requestOf(commit.message, diff)
    if (!request) return yield* new Drop({ reason: 'no-instruction' })

    const parent = commit.parents[0] as string
    const start = yield* checkout(history.repo, parent)
    const isSecret = (path: string): boolean => isSecretFile(join(start, path))
    const secrets = options.allowsSecrets ? [] : history.files(parent).filter(isSecret)
    const { task, command } = yield* Effect.try({
      try: () => draftOf(history, commit, options, secrets, folder),
      catch: (error) => new Drop({ reason: 'cannot-run', detail: (error as Error).message }),
    })
    const runnable: Task = { ...task, instruction: request, split: 'dev', hash: commit.hash }
    const exposed = exposure(runnable, options.hidden)
    if (exposed) return yield* new Drop({ reason: 'cannot-run', detail: exposed })

    yield* install(runnable)
    const list = `bash /tests/tests/check.sh list ${command}`
    const run = (inputs: string) => passedIn({ ...runnable, testsFolder: folder, inputs }, options)
    const [runBefore, runAfter] = [
      run(list),
      run(`${applying('/tests/solution/solution.patch')} && ${list}`),
    ]

    const solved = yield* runAfter
    if (solved.passed.size === 0)
      return yield* new Drop({ reason: 'cannot-run', detail: `no test passes: ${solved.said}` })
    const [before, after] = [[(yield* runBefore).passed], [solved.passed]]
    if (outcomesOf(before, after, []).fixed.length === 0)
      return yield* new Drop({ reason: 'nothing-fixed' })
    while (after.length < options.repeats) {
      before.push((yield* runBefore).passed)
      after.push((yield* runAfter).passed)
    }
    return { task, request, diff, before, after }
  }).pipe(
    Effect.catchTag('Unfit', ({ message }) => new Drop({ reason: 'cannot-run', detail: message })),
  )

/** A task's `inputs` run with its tests in a fresh environment, and all that they print is kept. */
const passedIn = (task: Task, options: EnvironmentOptions) =>
  Effect.gen(function* () {
    const { stopped, stdout = '', stderr = '' } = (yield* drawInputs(task, options)) ?? {}
    if (stopped) return yield* new Drop({ reason: 'too-slow', detail: 'see --test-seconds' })
    // A name that is not UTF-8 could not be written back.
    const names = `${stdout}`.split('\n').filter((name) => name && !name.includes('\uFFFD'))
    return {
      passed: new Set(names),
      said: keepEnds(stripVTControlCharacters(stderr).trim(), KEPT_CHARACTERS),
    }
  })
