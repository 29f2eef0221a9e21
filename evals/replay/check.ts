/** One trajectory's replay, in the workspace that its tools need, and the verdict on it. */

import { resolve } from 'node:path'
import { Effect, type Scope } from 'effect'
import type { Preset } from '../../runtime/presets/preset.ts'
import {
  type Replayable,
  type Replayed,
  replay,
  replayableOf,
} from '../../runtime/replay/replay.ts'
import type { Divergence, ReplayMode } from '../../runtime/replay/state.ts'
import type { RunResult } from '../../runtime/run/run.ts'
import { privateFolder, scratchWorkspace, type Workspace } from '../../runtime/sandbox/workspace.ts'
import type { RunEvent } from '../../runtime/services/log.ts'
import { NO_MODEL } from '../../runtime/services/model.ts'
import type { Rights } from '../../runtime/services/permissions.ts'
import { HOSTED, Workbench, type WorkbenchOptions } from '../../runtime/workbench.ts'
import type { Task } from '../../tasks/task.ts'
import { BadInput, reading } from '../../trajectories/base/input.ts'
import type { Unavailable } from '../../trajectories/base/unavailable.ts'
import type { RecordedRun } from '../../trajectories/log/recorded-run.ts'
import { trajectoryPath } from '../../trajectories/store/home.ts'
import { openEnvironment } from '../environments/task-environment.ts'
import { environmentOptionsOf } from '../rollout/rollout.ts'
import { type Verification, verify } from '../verify/verifier.ts'
import { maskedCopy, type PinPlace, pin, pinnedTask } from './pin.ts'
import { refusalOf } from './refusals.ts'
import { readRun } from './targets.ts'

export interface CheckOptions extends ReplayMode {
  home: string
  preset?: Preset
  rights: Rights
  /** The folder that the user named. */
  workspace?: Workspace
  findTask(run: RecordedRun): Task | undefined
  /** Where to pin what is identical. */
  pinTo?: PinPlace
  /** Hears what happens once it has gone live. */
  watch?(event: RunEvent): void
}

export interface Check {
  path: string
  /** `continued` left the recording at the chosen step, or where a limit had ended it. */
  verdict: 'identical' | 'diverged' | 'continued' | 'refused'
  /** These two count what was played from the recording, subagents included. */
  runs: number
  steps: number
  divergence?: Divergence
  /** Why it was refused. */
  reason?: string
  pinned?: string
  /** Secrets that the pinned file does not hold. */
  masked?: number
  /** The new run, if it went on live. */
  live?: RunResult & Partial<Verification>
}

export const NO_WORKSPACE =
  'It is no rollout, so its workspace cannot be made afresh. Give --cwd a folder that is as the run found it; its commands will run there again.'

/** For a replay that is only a check: it has no model, and its logs are thrown away. */
export const offlineWorkbench = ({
  network,
  say,
}: WorkbenchOptions): Effect.Effect<Workbench['Type'], never, Scope.Scope> =>
  Effect.map(privateFolder, (home) => ({
    ...HOSTED,
    home,
    model: 'recording',
    provider: NO_MODEL,
    givenLimits: {},
    network,
    say,
  }))

export function check(
  path: string,
  options: CheckOptions,
): Effect.Effect<Check, Unavailable, Workbench> {
  return Effect.gen(function* () {
    const { home, preset, rights, tools, pinTo, findTask } = options
    const run = yield* reading(() => readRun(path))
    const replayable = yield* reading(() => replayableOf(run, preset))
    const runsCommands = tools !== 'recorded'
    const isOwnPreset = !!preset || resolve(path) === resolve(trajectoryPath(home, run.header.id))
    const message = yield* reading(() =>
      refusalOf(replayable, { runsCommands, rights, isOwnPreset }),
    )
    if (message) return yield* new BadInput({ message })

    const wantsTask = pinTo || (runsCommands && !options.workspace)
    const task = wantsTask
      ? ((yield* pinnedTask(run)) ?? (yield* reading(() => findTask(run))))
      : undefined
    if (wantsTask && run.header.task && !task)
      return yield* new BadInput({
        message: `Its task "${run.header.task.id}" has changed or is gone. Give --suite a suite that has it as it was.`,
      })

    const played = yield* play(replayable, task, options)
    const { runs, steps, divergence, drift, isLive, result, verification } = played
    if (drift)
      return yield* new BadInput({
        message: `Its workspace cannot be rebuilt: after step ${drift.step}, ${drift.what}.\n${drift.diff}\nUse --tools live to go on from what the commands now give.`,
      })
    const verdict = divergence ? 'diverged' : isLive ? 'continued' : 'identical'
    const pinned =
      pinTo && verdict === 'identical' ? yield* pinMasked(run, task, pinTo, options) : {}
    const live = isLive && result ? { ...result, ...verification } : undefined
    return { path, verdict, runs, steps, divergence, ...pinned, live } satisfies Check
  }).pipe(
    Effect.scoped,
    Effect.catchIf(
      (error) => error._tag === 'BadInput' || error._tag === 'Unfit',
      ({ message: reason }) =>
        Effect.succeed<Check>({ path, verdict: 'refused', runs: 0, steps: 0, reason }),
    ),
  )
}

/** A rollout saw only its task, which is pinned with it and must stay as it is. */
const pinMasked = Effect.fnUntraced(function* (
  run: RecordedRun,
  task: Task | undefined,
  place: PinPlace,
  options: CheckOptions,
) {
  const copy = task ? undefined : yield* maskedCopy(run)
  if (!copy) return { pinned: yield* pin(run, task, place) }
  const masked = yield* reading(() => readRun(copy.path))
  const replayable = yield* reading(() => replayableOf(masked))
  const { divergence } = yield* play(replayable, undefined, { ...options, tools: 'recorded' })
  if (divergence)
    return yield* new BadInput({
      message: `It holds secrets, and diverges at step ${divergence.step} once they are masked, so it is not pinned. To keep it with its secrets, copy ${run.path}.`,
    })
  return { pinned: yield* pin(masked, undefined, place), masked: copy.masked }
})

function play(replayable: Replayable, task: Task | undefined, options: CheckOptions) {
  const playIn = (
    workspace: Workspace,
  ): Effect.Effect<Replayed & { verification?: Verification }, Unavailable, Workbench> =>
    replay(replayable, options, workspace, options.watch)

  return Effect.gen(function* () {
    const hidden = [options.home, replayable.run.path].map((path) => resolve(path))
    if (options.tools === 'recorded') return yield* playIn(yield* scratchWorkspace({}, hidden))
    if (options.workspace) return yield* playIn(options.workspace)
    if (!task) return yield* new BadInput({ message: NO_WORKSPACE })

    const workbench = yield* Workbench
    const environmentOptions = environmentOptionsOf(
      { ...workbench, limits: { ...workbench.limits, ...replayable.limits } },
      hidden,
    )
    const environment = yield* openEnvironment(task, environmentOptions)
    const overCap = Effect.flatMap(
      environment.quota.exceeded,
      (message) => new BadInput({ message }),
    )
    const played = yield* Effect.raceFirst(playIn(environment.workspace), overCap)
    return played.isLive && !task.taskSteps
      ? { ...played, verification: yield* verify(environment, environmentOptions) }
      : played
  })
}
