/** What a task's sandboxes mount beside /app. */
import { randomUUID } from 'node:crypto'
import { lstatSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, type Scope } from 'effect'
import { sandbox } from '../../runtime/sandbox/backend.ts'
import { fill, fillUp } from '../../runtime/sandbox/folders.ts'
import type { Mount, Owner } from '../../runtime/sandbox/sandbox.ts'
import type { ScratchWorkspace } from '../../runtime/sandbox/workspace.ts'
import type { Files } from '../../tasks/task.ts'
import { type Unfit, unfitIf } from './unfit.ts'

/** A copy of some files, on top of those of some folders, for one of a workspace's sandboxes to mount. */
export const mountedCopy = (
  { owner, quota, scratch }: ScratchWorkspace,
  target: string,
  files: Files,
  ...folders: (string | undefined)[]
): Effect.Effect<Mount, Unfit, Scope.Scope> =>
  Effect.gen(function* () {
    // It is removed with the workspace, once no process is left that could lead the removal astray.
    const folder = join(scratch, randomUUID())
    const path = join(folder, 'files')
    fill(folder, {}, owner)
    fill(path, files, owner)
    if (quota) yield* quota.count(path)
    for (const source of folders)
      if (source) yield* Effect.andThen(fillUp(path, source), sandbox.handOver(path, owner))
    return { source: path, target, writable: true }
  }).pipe(unfitIf(`${target} cannot be filled`))

/** A folder of a workspace's tree, mounted in its own place so that nobody can swap it for a link. */
export function mountPoint(tree: string, target: string, owner: Owner): Mount {
  const source = join(tree, target)
  if (!lstatSync(source, { throwIfNoEntry: false })?.isDirectory()) {
    rmSync(source, { force: true })
    fill(source, {}, owner)
  }
  return { source, target, writable: true }
}

/**
 * The /logs of a graded task, laid out as Harbor's. It passes from the agent to the verifier, as /app does.
 * The verifier gets a /logs/verifier of its own on top, which no process of the agent's can reach.
 */
export function makeLogs(tree: string, owner: Owner): Mount[] {
  const logs = mountPoint(tree, '/logs', owner)
  for (const folder of ['/logs/agent', '/logs/artifacts']) mountPoint(tree, folder, owner)
  return [logs, mountPoint(tree, REWARDS, owner)]
}

export const REWARDS = '/logs/verifier'
