/** Walks a repository's history from its newest commit, and adds a task to the suite for each that gives one. */
import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, Either, type Scope, Stream } from 'effect'
import { privateFolder } from '../../runtime/sandbox/workspace.ts'
import { at, BadInput, reading } from '../../trajectories/base/input.ts'
import { digest } from '../../trajectories/base/random.ts'
import type { Unavailable } from '../../trajectories/base/unavailable.ts'
import { redact } from '../../trajectories/secrets/redact.ts'
import { filesOf, mergeGroups, tasksIn, writeToSuite } from '../capture/suite-writer.ts'
import { hold } from '../scheduler/lock.ts'
import { idOf, newNamesOf } from './draft.ts'
import type { Drop } from './drop.ts'
import { issuesIn, type Mined, relatedGroups } from './groups.ts'
import { type Commit, History } from './history.ts'
import { instructionOf, testsAtStake } from './instruction.ts'
import { stopDemanding, writeMustPass } from './must-pass.ts'
import { outcomesOf } from './outcomes.ts'
import { type Entry, MiningRecord } from './record.ts'
import { installsOnce, type Trial, type TrialOptions, tryCommit } from './trial.ts'

/** When this many commits cannot run before any other has, the commands are at fault. */
const PATIENCE = 5

export interface MiningOptions extends TrialOptions {
  repo: string
  suite: string
  /** It stops once the suite has this many of the repository's tasks. */
  tasks: number
  concurrency: number
  onEntry(entry: Entry, progress: { looked: number; commits: number; tasks: number }): void
}

export interface Mining {
  commits: number
  /** Of the commits that have been looked at, now or earlier. */
  entries: Entry[]
  /** The repository's tasks in the suite, and their groups. */
  tasks: number
  groups: number
  flaky: string[]
}

export const mine = (
  options: MiningOptions,
): Effect.Effect<Mining, BadInput | Unavailable, Scope.Scope> =>
  Effect.gen(function* () {
    const { repo, suite, test, install, testSeconds, repeats, concurrency } = options
    const scratch = yield* privateFolder
    const history = yield* reading(() => at(repo, () => new History(repo, scratch)))
    const hashes = history.hashes()
    const ids = new Set(hashes.map((hash) => idOf(history, hash)))
    const ownTasks = () => tasksIn(suite).filter(({ id }) => ids.has(id))
    yield* reading(ownTasks)

    yield* reading(() => at(suite, () => mkdirSync(filesOf(suite), { recursive: true })))
    yield* hold(filesOf(suite), 'Mining for this suite')
    const settings = digest(test, install, testSeconds, repeats).slice(0, 12)
    const record = yield* reading(() => new MiningRecord(suite, settings))
    const present = new Set(ownTasks().map(({ id }) => id))
    const open = hashes.filter(
      (hash) => !record.isSettled(hash) && !present.has(idOf(history, hash)),
    )

    const progress = { looked: hashes.length - open.length, commits: hashes.length }
    let [broken, hasRun] = [0, present.size > 0]
    const settle = (commit: Commit, tried: Either.Either<Trial, Drop>): void => {
      const entry = Either.isLeft(tried)
        ? dropCommit(record, commit, tried.left)
        : keepCommit(record, commit, tried.right, history, suite)
      rmSync(join(scratch, commit.hash), { recursive: true, force: true })
      if (entry.type === 'commit/kept') present.add(entry.task)
      progress.looked++
      options.onEntry(entry, { ...progress, tasks: present.size })

      const reason = entry.type === 'commit/dropped' ? entry.reason : undefined
      hasRun ||= !reason || reason === 'nothing-fixed' || reason === 'flaky'
      if (reason === 'cannot-run' || reason === 'too-slow') broken++
      if (!hasRun && broken >= PATIENCE)
        throw new BadInput({
          message: `The tests ran at none of the first ${PATIENCE} commits that were tried, for the reasons above. Check --test, --install and --setup-network.`,
        })
    }

    const installs = yield* installsOnce(options)
    const attempt = (hash: string) =>
      Effect.gen(function* () {
        const commit = yield* reading(() => at(repo, () => history.commit(hash)))
        const tried = yield* tryCommit(
          history,
          commit,
          options,
          installs,
          join(scratch, hash),
        ).pipe(
          Effect.map(Either.right),
          Effect.catchTag('Drop', (drop) => Effect.succeed(Either.left(drop))),
        )
        return { commit, tried }
      })
    // Commits are tried side by side and settled in order, so the suite is the same at any concurrency.
    yield* Stream.fromIterable(present.size < options.tasks ? open : []).pipe(
      Stream.mapEffect(attempt, { concurrency }),
      Stream.runForEachWhile(({ commit, tried }) =>
        Effect.map(
          reading(() => settle(commit, tried)),
          () => present.size < options.tasks,
        ),
      ),
    )

    return {
      commits: hashes.length,
      entries: hashes.flatMap((hash) => record.entries.get(hash) ?? []),
      tasks: present.size,
      groups: new Set(ownTasks().map(({ group }) => group)).size,
      flaky: record.flakyTests(),
    }
  })

const about = ({ hash, message }: Commit) => ({
  commit: hash,
  subject: redact(message.split('\n')[0] ?? ''),
})

const dropCommit = (
  record: MiningRecord,
  commit: Commit,
  { reason, detail }: Pick<Drop, 'reason' | 'detail'>,
  flaky?: string[],
): Entry => record.add({ type: 'commit/dropped', ...about(commit), reason, detail, flaky })

function keepCommit(
  record: MiningRecord,
  commit: Commit,
  { task, request, diff, before, after }: Trial,
  history: History,
  suite: string,
): Entry {
  const { fixed, unbroken, flaky } = outcomesOf(before, after, record.flakyTests())
  stopDemanding(suite, flaky)
  if (fixed.length === 0) return dropCommit(record, commit, { reason: 'flaky' }, flaky)
  writeMustPass(task.testsFolder, [...fixed, ...unbroken])

  const metadata: Mined = {
    commit: commit.hash,
    rewrites: history.rewritten(commit.hash, diff.sourcePaths),
    issues: issuesIn(commit.message),
    tests: testsAtStake(fixed, diff),
  }
  const instruction = instructionOf(request, newNamesOf(history, commit, diff), metadata.tests)
  const [group = task.id, ...joined] = relatedGroups(metadata, tasksIn(suite))
  mergeGroups(suite, joined, group)
  const { id, ...rest } = task
  writeToSuite(suite, { id, instruction, group, ...rest, metadata })
  return record.add({ type: 'commit/kept', ...about(commit), task: id, flaky })
}
