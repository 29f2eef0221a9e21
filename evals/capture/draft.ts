/** Puts a task together from a run's start and the workspace as it is now, in a scratch folder. */
import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path'
import { isFile, isWithin } from '../../runtime/sandbox/paths.ts'
import { isSecretFile } from '../../runtime/sandbox/protection/secret-files.ts'
import { itemsIn } from '../../tasks/git.ts'
import type { UnsplitTask } from '../../tasks/task.ts'
import { shellWord } from '../../trajectories/base/shell-word.ts'
import { type LeftOut, type Secrets, stage, writePatch } from './changes.ts'
import { type IsolatedGit, openIsolatedGit } from './isolated-git.ts'
import type { Start } from './start.ts'

export interface TaskRequest
  extends Pick<UnsplitTask, 'id' | 'instruction' | 'metadata' | 'setup'> {
  check: string
  /** Files and folders that are put back before the check. */
  tests: string[]
  /** The suite is among their paths, as it holds other tasks' answers. */
  secrets: Secrets
  /** Whether the secret files that are committed stay in the task. */
  allowsSecrets?: boolean
}

export interface TaskDraft {
  task: UnsplitTask
  /** The committed secret files that its set-up removes. */
  removed: string[]
  /** What has changed since the start, if anything. It is untried. */
  reference?: Required<Pick<UnsplitTask, 'solution' | 'solutionFolder'>>
}

export const applying = (patch: string): string => `git -C /app apply --whitespace=nowarn ${patch}`

/** The history would still show them, so it gives way to one commit. */
export const removing = (paths: string[]): string =>
  `(cd /app && rm -rf -- .git ${paths.map(shellWord).join(' ')} && git init -qb main && git add -Af -- . ':(exclude,glob)**/node_modules/**' && git commit -q --allow-empty -m Start) || exit 1`

export function draftTask(start: Start, request: TaskRequest, folder: string): TaskDraft {
  const { repo, commit, workspace } = start
  const { id, instruction, metadata, check } = request
  if (!existsSync(workspace)) throw new Error('it is gone, and the task needs its repository')
  const secrets = { ...request.secrets, paths: [...request.secrets.paths, ...start.hidden] }
  const isolated = openIsolatedGit(workspace, join(folder, 'git'))
  const { git } = isolated
  if (!git(['rev-parse', '--verify', '--quiet', `${commit}^{commit}`]))
    throw new Error(`its repository no longer has ${commit}, at which the run started`)

  /** The folder, unless the index is the same as the tree. */
  const patchFrom = (tree: string, part: string, name: string): string | undefined => {
    const file = join(folder, part, name)
    mkdirSync(dirname(file))
    writePatch(isolated, tree, file, secrets.paths)
    return statSync(file).size > 0 ? dirname(file) : undefined
  }

  const leftOut = stage(isolated, commit, secrets) ?? []
  const tests = request.tests.map((path) => inWorkspace(path, workspace))
  const testsFolder = tests.length > 0 ? join(folder, 'tests') : undefined
  if (testsFolder) copyTests(isolated, tests, leftOut, testsFolder)
  const now = git(['write-tree']).trim()

  git(['read-tree', commit])
  if (start.hasPatch)
    git(['apply', '--cached', '--allow-empty', '--whitespace=nowarn', start.patch])
  const setupFolder = patchFrom(commit, 'setup', 'uncommitted.patch')
  const then = git(['write-tree']).trim()
  git(['read-tree', now])
  const solutionFolder = patchFrom(then, 'solution', 'solution.patch')

  const lines = (...commands: (string | undefined)[]): string => commands.filter(Boolean).join('\n')
  const committed = itemsIn(git(['ls-tree', '-rz', '--full-tree', '--name-only', commit]))
  const removed = request.allowsSecrets
    ? []
    : committed.filter((path) => isSecretFile(join(repo, path)))
  const setup =
    lines(
      removed.length > 0 ? removing(removed) : undefined,
      setupFolder && applying('/setup/uncommitted.patch'),
      request.setup,
    ) || undefined
  const restore = `rm -rf -- ${tests.map(shellWord).join(' ')} && cp -R /tests/. /app || exit 1`
  const task = {
    ...{ id, instruction, repo, commit, setup, setupFolder, testsFolder, metadata },
    needs: programsIn(lines(check, setup, (solutionFolder || removed[0]) && 'git')),
    workdir: workspace === repo ? undefined : join('/app', relative(repo, workspace)),
    verify: lines(testsFolder && restore, check),
    files: {},
    tests: {},
  }
  const solution = applying('/solution/solution.patch')
  return { task, removed, reference: solutionFolder ? { solution, solutionFolder } : undefined }
}

/** A path may be given from the workspace, as the check has it, or from the current folder. */
function inWorkspace(given: string, workspace: string): string {
  const path = [resolve(workspace, given), resolve(given)].find(existsSync)
  if (!path) throw new Error(`--tests ${given}: there is no such file or folder`)
  const real = join(realpathSync(dirname(path)), basename(path))
  if (real === workspace || !isWithin(workspace, real))
    throw new Error(`--tests ${given}: name files or folders inside the workspace`)
  return relative(workspace, real)
}

function copyTests(
  { git }: IsolatedGit,
  tests: string[],
  leftOut: LeftOut[],
  folder: string,
): void {
  for (const test of tests) {
    const lost = leftOut.find(({ path }) => isWithin(`/${test}`, `/${path}`))
    if (lost) throw new Error(`--tests: ${lost.path} cannot be taken, as ${lost.reason}`)
    const files = git(['ls-files', '-z', '--', `:(literal)${test}`])
    if (itemsIn(files).length === 0)
      throw new Error(`--tests ${test}: it is empty, or git ignores it`)
    git(['checkout-index', '--force', `--prefix=${folder}/`, '-z', '--stdin'], files)
  }
}

const QUOTED = /'[^']*'|"(?:[^"\\]|\\.)*"/g
/** What may stand before a command's name. */
const LEAD = /^(\w+=.*|-.*|\d+[smh]?|[!{]|if|then|elif|else|while|until|do|time|exec|env|timeout)$/
const BUILT_IN = /^(cd|echo|printf|test|true|false|kill|pwd)$/

const isInstalled = (name: string): boolean =>
  (process.env.PATH ?? '').split(':').some((bin) => isAbsolute(bin) && isFile(join(bin, name)))

/** The programs of this machine that a shell command starts. Any other may come from its set-up. */
export function programsIn(script: string): string[] {
  const names = script
    .replace(QUOTED, "''")
    .split(/[;&|(`\n]/)
    .flatMap((command) => command.match(/[^\s)]+/g)?.find((word) => !LEAD.test(word)) ?? [])
  return [...new Set(names)].filter(
    (name) => /^[\w.+-]{1,100}$/.test(name) && !BUILT_IN.test(name) && isInstalled(name),
  )
}
