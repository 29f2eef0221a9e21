/** Puts a commit's task together in a scratch folder, but for what only running its tests can tell. */
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { basename, join, parse } from 'node:path'
import { z } from 'zod'
import type { UnsplitTask } from '../../tasks/task.ts'
import { packageFile } from '../../trajectories/base/package-files.ts'
import { shellWord } from '../../trajectories/base/shell-word.ts'
import { parseJson } from '../../trajectories/log/exchange.ts'
import { applying, removing } from '../capture/draft.ts'
import { dependenciesOf } from './dependencies.ts'
import { isCode, isSource, isTest, TEST_FILE } from './file-kinds.ts'
import type { Commit, History } from './history.ts'
import { type Diff, sharedWithTests, withParameters } from './instruction.ts'
import { testCommand } from './test-command.ts'

export interface Commands {
  test: string
  install?: string
  testSeconds: number
}

export interface Draft {
  task: Omit<UnsplitTask, 'instruction'> & { testsFolder: string }
  /** The test command, as one word. */
  command: string
}

const Package = z.object({ scripts: z.record(z.string(), z.string()) })

const pathsOf = ({ changes }: Commit): string[] => changes.map(({ path }) => path)

export function diffOf(history: History, commit: Commit): Diff {
  const sourcePaths = pathsOf(commit).filter(isSource)
  const tests = pathsOf(commit).filter((path) => isTest(path) && isCode(path))
  return {
    sourcePaths,
    added: history.lines(commit.hash, sourcePaths, '+'),
    removed: history.lines(commit.hash, sourcePaths, '-'),
    addedToTests: history.lines(commit.hash, tests, '+'),
  }
}

/** What the commit brings in, and its tests ask for by name. */
export function newNamesOf(history: History, { hash }: Commit, diff: Diff): string[] {
  const old = new Set(history.files(`${hash}^`))
  const imports = diff.addedToTests.filter((line) => /\b(import|from|require)\b/.test(line))
  const files = diff.sourcePaths.filter(
    (path) => !old.has(path) && imports.some((line) => line.includes(parse(path).name)),
  )
  const names = history.lacks(`${hash}^`, sharedWithTests(diff))
  return [...names.map((name) => withParameters(name, diff)), ...files]
}

export const idOf = ({ repo }: History, hash: string): string =>
  `${basename(repo)
    .replace(/\.git$/, '')
    .replace(/[^\w.-]+/g, '-')}-${hash.slice(0, 10)}`

/** `secrets` are committed files that the task starts without. `folder` gets `tests` and `solution`. */
export function draftOf(
  history: History,
  commit: Commit,
  { test, install, testSeconds }: Commands,
  secrets: string[],
  folder: string,
): Draft {
  const { hash, parents } = commit
  const parent = parents[0] as string
  const [before, after] = [history.files(parent), history.files(hash)]

  const [testsFolder, solutionFolder] = [join(folder, 'tests'), join(folder, 'solution')]
  mkdirSync(join(testsFolder, 'files'), { recursive: true })
  history.writeFiles(hash, after.filter(isTest), join(testsFolder, 'files'))
  copyFileSync(packageFile('evals/mining/check.sh'), join(testsFolder, 'check.sh'))
  writeFileSync(join(testsFolder, 'pattern'), `${TEST_FILE}\n`)
  mkdirSync(solutionFolder)
  const patched = pathsOf(commit).filter((path) => !isTest(path) && !secrets.includes(path))
  history.writePatch(hash, patched, join(solutionFolder, 'solution.patch'))

  const manifest = before.includes('package.json') ? history.text(parent, 'package.json') : ''
  const changedTests = pathsOf(commit).filter((path) => isTest(path) && after.includes(path))
  const { scripts } = Package.safeParse(parseJson(manifest)).data ?? {}
  const command = shellWord(testCommand(test, changedTests, scripts))

  // An install sees no commit after the task's, so nothing that it builds can hold the solution.
  const { decidedBy, ...environment } = dependenciesOf(before, test, install)
  const task = {
    id: idOf(history, hash),
    repo: history.repo,
    commit: parent,
    ...environment,
    installCommit: environment.install && history.lastChange(parent, decidedBy),
    setup: secrets.length > 0 ? removing(secrets) : undefined,
    files: {},
    tests: {},
    testsFolder,
    verify: `bash /tests/check.sh verify ${command}`,
    verifySeconds: testSeconds,
    solution: applying('/solution/solution.patch'),
    solutionFolder,
  }
  return { task, command }
}
