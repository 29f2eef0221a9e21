/** Whether a task's own files would show the agent what it must not see. */
import { spawnSync } from 'node:child_process'
import { existsSync, realpathSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import { withUserSettings } from '../git.ts'
import type { Task } from '../task.ts'

/** `secrets` are further paths, such as the suite's and the home. */
export function exposure(task: Task, secrets: string[]): string | undefined {
  const { installFolder, folder, setupFolder, repo, commit, testsFolder, solutionFolder } = task
  const folders = [
    task.dockerFolder,
    installFolder,
    folder,
    setupFolder,
    task.beforeAgentFolder,
  ].filter((given) => !!given)
  if (folders.length === 0 && !repo) return undefined
  const holds = (source: string | undefined, path: string): string | undefined => {
    const inner = source && existsSync(source) && relative(realpathSync(source), realpathSync(path))
    return typeof inner === 'string' && !/^\.\.(\/|$)/.test(inner) ? inner : undefined
  }
  const isCommitted = (inner: string | undefined): boolean =>
    inner !== undefined &&
    spawnSync('git', ['-C', `${repo}`, 'cat-file', '-e', `${commit}:${inner}`], {
      env: withUserSettings(),
    }).status === 0

  const shown = [...secrets, resolve('.env'), testsFolder ?? [], solutionFolder ?? []]
    .flat()
    .filter(existsSync)
    .find(
      (path) =>
        folders.some((source) => holds(source, path) !== undefined) ||
        isCommitted(holds(repo, path)),
    )
  return shown && `the agent could read ${shown}, which lies among its files; move one of them`
}
