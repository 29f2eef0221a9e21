/** What a campaign learns from real sandboxes and real logs. */

import { Effect, Layer } from 'effect'
import type { Pair } from '../../evals/statistics/index.ts'
import { tryLoading } from '../../runtime/inspect/dry-run.ts'
import { auditPreset } from '../../runtime/inspect/inspect.ts'
import type { Preset } from '../../runtime/presets/preset.ts'
import { differences } from '../../runtime/run/harness.ts'
import { Workbench } from '../../runtime/workbench.ts'
import type { Unavailable } from '../../trajectories/base/unavailable.ts'
import { sameCourse, wholeRecording } from '../../trajectories/compare/recording.ts'
import { readTrajectory } from '../../trajectories/log/trajectory.ts'
import { trajectoryPath } from '../../trajectories/store/home.ts'
import { diagnose } from '../triage/diagnosis.ts'
import { Inspector } from './services.ts'

export const inspectorLayer: Layer.Layer<Inspector, never, Workbench> = Layer.effect(
  Inspector,
  Effect.map(Workbench, (workbench) => {
    const { home } = workbench
    return {
      dryRun: (sides) => Effect.provideService(dryRun(sides), Workbench, workbench),
      loadFault: (preset) =>
        tryLoading(preset).pipe(
          Effect.as(undefined),
          Effect.catchTag('PluginFailed', ({ message }) => Effect.succeed(message)),
          Effect.provideService(Workbench, workbench),
        ),
      diagnose: (rollouts) => diagnose(rollouts, (id) => readTrajectory(trajectoryPath(home, id))),
      diverged: ({ incumbent, candidate }) =>
        incumbent.steps !== candidate.steps ||
        !sameCourse(wholeRecording(home, incumbent.id), wholeRecording(home, candidate.id)),
    }
  }),
)

export function dryRun({
  incumbent,
  candidate,
}: Pair<Preset>): Effect.Effect<string | undefined, Unavailable, Workbench> {
  const written = Object.keys(differences(incumbent, candidate)).filter(
    (id) => candidate.plugins[id]?.source,
  )
  return Effect.gen(function* () {
    yield* tryLoading(candidate)
    const audited = written.length > 0 ? yield* auditPreset(candidate) : []
    for (const { id, residue } of audited.filter(({ id }) => written.includes(id))) {
      // A mutation's plugin is confined, so any handle of this process is the campaign's own.
      const [left] = residue.filter((line) => !line.includes('timer or handle'))
      if (left) return `"${id}" does not unload without a trace: it ${left}.`
    }
    return undefined
  }).pipe(
    Effect.catchTag('PluginFailed', ({ message }) =>
      Effect.succeed(`it does not load: ${message}`),
    ),
  )
}
