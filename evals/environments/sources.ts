/** What a task takes from this machine: a repository's commit, and archives that can go elsewhere. */

import { realpathSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { Effect } from 'effect'
import { CACHE_VERSION, cached, stagingFolder } from '../../runtime/sandbox/cache.ts'
import { partsOf } from '../../runtime/sandbox/folders.ts'
import { hostProgram, hostProgramWith } from '../../runtime/sandbox/host-program.ts'
import { contentDigest } from '../../tasks/formats/hash.ts'
import { FETCH_ONLY, withoutSettings, withUserSettings } from '../../tasks/git.ts'
import type { UnsplitTask } from '../../tasks/task.ts'
import { digest } from '../../trajectories/base/random.ts'
import { type Unfit, unfitIf } from './unfit.ts'

/**
 * A working tree at the commit. Only its ancestors are fetched, so no later fix can be dug up. The
 * user's settings bring them as far as a scratch repository, and have no part in the task's own.
 */
export const checkout = (repo: string, commit: string): Effect.Effect<string, Unfit> =>
  cached('checkouts', digest(CACHE_VERSION, commit), (folder) =>
    Effect.gen(function* () {
      const asUser = hostProgramWith({ ...withUserSettings(), GIT_TERMINAL_PROMPT: '0' })
      const plain = hostProgramWith(withoutSettings())
      const init = ['init', '--quiet', '--template=', '--initial-branch=main']
      const fetch = [...FETCH_ONLY, 'fetch', '--quiet', '--no-tags', '--update-shallow', '--']
      const scratch = yield* stagingFolder
      yield* plain('git', ...init, '--bare', scratch)
      yield* asUser('git', '--git-dir', scratch, ...fetch, repo, commit)

      const git = (...args: string[]) =>
        plain('git', '-C', folder, '-c', 'core.logAllRefUpdates=false', ...args)
      yield* plain('git', ...init, folder)
      yield* git(...fetch, scratch, commit)
      yield* git('reset', '--quiet', '--hard', commit)
      rmSync(join(folder, '.git', 'FETCH_HEAD'))
      // Git leaves the modes to the user's umask.
      yield* hostProgram('chmod', '-R', 'go=rX', folder)
    }),
  ).pipe(unfitIf(`its commit ${commit.slice(0, 12)} cannot be had`))

/** A folder that a script sees as /setup, with a digest of what it holds. */
export interface Source {
  folder: string
  key: string
}

export const sourceOf = (folder?: string): Source | undefined =>
  folder ? { folder, key: contentDigest(folder) } : undefined

export const installSource = (task: UnsplitTask): Effect.Effect<Source | undefined, Unfit> => {
  const { repo, installCommit: key } = task
  return repo && key
    ? Effect.map(checkout(repo, key), (folder) => ({ folder, key }))
    : Effect.succeed(sourceOf(task.installFolder))
}

/** `path` is one of the task's. Of a repository, only the commit is packed. */
export const pack = (
  task: UnsplitTask,
  path: string,
  archive: string,
): Effect.Effect<void, Unfit> =>
  Effect.gen(function* () {
    const source = realpathSync(
      path === task.repo ? yield* checkout(path, task.commit as string) : path,
    )
    const what = ['-C', dirname(source), `./${basename(source)}`]
    yield* hostProgram('tar', '-czf', archive, ...what).pipe(unfitIf(`${path} cannot be packed`))
  })

/** Gives the path of what the archive held, in a folder that was empty. */
export const unpack = (archive: string, folder: string): Effect.Effect<string, Unfit> =>
  hostProgram('tar', '-xzf', archive, '--no-same-owner', '-C', folder).pipe(
    unfitIf('its files cannot be unpacked'),
    Effect.map(() => partsOf(folder)[0] as string),
  )
