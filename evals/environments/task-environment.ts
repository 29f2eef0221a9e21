/** One attempt's copy of a task's environment. */
import { join } from 'node:path'
import { Effect, type Scope } from 'effect'
import type { Limits } from '../../runtime/host/meter.ts'
import { layeredWorkspace } from '../../runtime/sandbox/machine/layers.ts'
import { Quota } from '../../runtime/sandbox/quota.ts'
import type { Mount, View } from '../../runtime/sandbox/sandbox.ts'
import { runCommand } from '../../runtime/sandbox/shell/command.ts'
import { viewOf } from '../../runtime/sandbox/view.ts'
import type { Workspace } from '../../runtime/sandbox/workspace.ts'
import type { Rights } from '../../runtime/services/permissions.ts'
import type { ShellResult } from '../../runtime/services/shell.ts'
import type { Task } from '../../tasks/task.ts'
import { makeLogs, mountedCopy } from './mounts.ts'
import { type EnvironmentOptions, originOf } from './origin.ts'
import { type TaskEffect, unfitUnlessOutage } from './unfit.ts'

export interface TaskEnvironment {
  task: Task
  workspace: Workspace
  rights: Pick<Rights, 'access' | 'network'>
  limits: Limits
  quota: Quota
  /** The folders that /app was made of. */
  pristine: string[]
  /** A graded task's /logs. */
  logs?: Mount
  /** A view of the agent's /app and /logs, in which all else is as it was before the agent came. */
  freshView(mounts?: Mount[]): TaskEffect<View, Scope.Scope>
}

export const openEnvironment = (
  task: Task,
  options: EnvironmentOptions,
): TaskEffect<TaskEnvironment, Scope.Scope> =>
  Effect.gen(function* () {
    const { agentSeconds: seconds = options.limits.seconds, memoryMb = options.limits.memoryMb } =
      task
    const limits = { ...options.limits, seconds, memoryMb, ...options.givenLimits }
    const quota = new Quota(limits)
    const origin = { ...(yield* originOf(task, options)), quota }
    const rights = {
      access: 'workspace-write',
      network: !!task.network && options.network.tasks,
    } as const

    const open = (how: Parameters<typeof layeredWorkspace>[2]) =>
      layeredWorkspace(origin, options.hidden, how).pipe(
        unfitUnlessOutage('its environment cannot be copied'),
      )
    const isLayered = origin.layers.length > 0
    const workspace = yield* open({ files: isLayered ? {} : task.files })
    const logs = task.graded ? yield* makeLogs(workspace.tree, workspace.owner) : undefined
    const withLogs = (bare: Workspace): Workspace => ({
      ...bare,
      mounts: bare.mounts.concat(logs ?? []),
    })
    const freshView: TaskEnvironment['freshView'] = (mounts) =>
      Effect.gen(function* () {
        const fresh = isLayered
          ? yield* open({ beside: workspace })
          : { ...workspace, tmp: undefined }
        return viewOf(withLogs(fresh), rights, mounts)
      })
    const pristine = origin.layers.map((layer) => join(layer, 'app'))
    return {
      task,
      workspace: withLogs(workspace),
      rights,
      limits,
      quota,
      pristine,
      logs,
      freshView,
    }
  })

/** Runs a shell command in the agent's place. Gives its result, or the cap that it passed. */
export const runAsAgent = (
  { task, workspace, rights, limits, quota }: TaskEnvironment,
  command: string,
): TaskEffect<ShellResult | string> =>
  Effect.gen(function* () {
    const mounts = task.solutionFolder
      ? [yield* mountedCopy(workspace, '/solution', {}, task.solutionFolder)]
      : []
    const work = runCommand(command, viewOf(workspace, rights, mounts), {
      timeoutSeconds: limits.seconds,
    })
    return yield* Effect.raceFirst(work, quota.exceeded)
  }).pipe(Effect.scoped)
