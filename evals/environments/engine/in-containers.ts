/** One attempt at a task whose image a container engine runs. */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, Record, type Scope } from 'effect'
import { engine } from '../../../runtime/sandbox/backend.ts'
import { whileDiskHasRoom } from '../../../runtime/sandbox/disk.ts'
import { Container, openNetwork } from '../../../runtime/sandbox/machine/container.ts'
import type { Quota } from '../../../runtime/sandbox/quota.ts'
import { ENVIRONMENT, type Mount } from '../../../runtime/sandbox/sandbox.ts'
import { viewOf } from '../../../runtime/sandbox/view.ts'
import { scratchWorkspace } from '../../../runtime/sandbox/workspace.ts'
import { isLocalImage } from '../../../tasks/formats/sources.ts'
import type { Task } from '../../../tasks/task.ts'
import { type EnvironmentOptions, networksOf } from '../origin.ts'
import { type TaskEffect, Unfit, unfitIf } from '../unfit.ts'
import type { Views } from '../views.ts'
import { type Builder, type BuiltImage, imageOf, MAKE_WORKDIR } from './build.ts'
import { composeFileIn, readProject, startProject } from './compose.ts'
import type { Project } from './project.ts'

/** The choices of sandbox under which no engine answered. One that starts later must not take over half an eval. */
const without = new Set<string | undefined>()

/** Bubblewrap has only one user, so an image goes to an engine wherever one answers and can read it. */
export function builderFor(
  task: Task,
  options: EnvironmentOptions,
): Effect.Effect<Builder | undefined> {
  const dockerfile = task.dockerFolder && join(task.dockerFolder, 'Dockerfile')
  const text = dockerfile && existsSync(dockerfile) ? readFileSync(dockerfile, 'utf8') : ''
  const image = task.image ?? text.match(/^\s*FROM\s+(\S+)/im)?.[1]
  const fits = image ? !isLocalImage(image) : !!task.dockerFolder
  const choice = process.env.THESEUS_SANDBOX
  if (!fits || without.has(choice)) return Effect.succeed(undefined)
  return Effect.map(engine, (answering) => {
    if (!answering) without.add(choice)
    return answering && { ...options, engine: answering }
  })
}

interface Images extends BuiltImage {
  project?: Project
}

/** Asking the engine takes a process for each layer, so its answer is kept. */
const known = new WeakMap<Task, Images>()

export const imagesOf = (task: Task, builder: Builder): TaskEffect<Images> =>
  Effect.gen(function* () {
    const file = composeFileIn(task.dockerFolder)
    const project = file ? yield* readProject(builder, file) : undefined
    const base = task.image ? undefined : project?.services.main?.image
    const images = { ...(yield* imageOf(task, builder, base)), project }
    known.set(task, images)
    return images
  }).pipe(whileDiskHasRoom())

const unreachable = unfitIf('its container cannot be entered')

const MAKE_LOGS = 'mkdir -p /logs/{agent,artifacts,verifier} && chmod 777 /logs /logs/*'

export const inContainers = (
  task: Task,
  builder: Builder,
  options: EnvironmentOptions,
  quota: Quota,
): TaskEffect<Views, Scope.Scope> =>
  Effect.gen(function* () {
    const { project, app, imageVariables, ...built } =
      known.get(task) ?? (yield* imagesOf(task, builder))
    const { dockerFolder = '', sameMachine, graded } = task
    // An image that only serves as a root is run as bubblewrap would run it.
    const isDockers = !!(dockerFolder || sameMachine)
    const usualUser = isDockers ? undefined : '0'
    const isOpen = networksOf(task, options)
    const network =
      isOpen.agent || isOpen.verifier
        ? yield* openNetwork(builder.engine).pipe(unfitIf('its network cannot be made'))
        : undefined

    const boot = (isLinked: boolean): Effect.Effect<Container, Unfit, Scope.Scope> =>
      Effect.gen(function* () {
        const plan = { ...built, memoryMb: quota.caps.memoryMb, network }
        const container = yield* project
          ? startProject(builder, project, dockerFolder, {
              ...plan,
              network: isLinked ? network : undefined,
            })
          : Container.run(builder.engine, plan, isDockers).pipe(
              unfitIf('its container does not start'),
            )
        const script = `set -e; WORKDIR=$1\n${MAKE_WORKDIR}\n${graded ? MAKE_LOGS : ''}`
        yield* container.asRoot(script, `${built.variables.WORKDIR}`).pipe(
          Effect.andThen(
            network && !project && !isLinked ? container.link(network, false) : Effect.void,
          ),
          Effect.catchAll(({ message }) =>
            Effect.flatMap(
              container.lastWords,
              (said) =>
                new Unfit({
                  message: `its container has ended, or has no bash: ${said.trim() || message}`,
                }),
            ),
          ),
        )
        yield* quota.countBy(container.sizeMb)
        return container
      })

    const { PATH, HOME, ...pinned } = ENVIRONMENT
    const scratch = yield* scratchWorkspace({}, options.hidden, { quota, variables: pinned })
    const defaults = Record.filter(
      scratch.variables ?? {},
      (_, name) => !imageVariables.includes(name),
    )
    const machine = yield* boot(isOpen.agent)
    const variables = { ...defaults, ...built.variables }
    const workspace = {
      ...scratch,
      machine,
      variables,
      user: task.agentUser ?? usualUser,
    }

    const viewIn = (container: Container, user: string | undefined, mounts: Mount[]) =>
      Effect.as(
        Effect.forEach(mounts, (mount) => container.show(mount)),
        viewOf(
          { ...workspace, machine: container, user },
          { access: 'workspace-write', network: false },
        ),
      )
    const linked = (isOn: boolean) =>
      network && isOpen.agent !== isOpen.verifier ? machine.link(network, isOn) : Effect.void
    const same = Effect.acquireRelease(Effect.as(linked(isOpen.verifier), machine), () =>
      Effect.ignore(linked(isOpen.agent)),
    )
    const copyWork = (from: Container, to: Container) =>
      Effect.forEach(graded ? [app, '/logs'] : [app], (folder) => to.takeFrom(from, folder))
    /** What a probe changes in the work, the verifier sees. */
    const fresh = (isProbe: boolean) =>
      Effect.gen(function* () {
        const container = yield* boot(isOpen.verifier)
        yield* copyWork(machine, container)
        if (isProbe) yield* Effect.addFinalizer(() => Effect.ignore(copyWork(container, machine)))
        return container
      })

    return {
      workspace,
      pristine: [],
      agentView: (mounts) => viewIn(machine, workspace.user, mounts).pipe(unreachable),
      verifierView: (mounts = []) =>
        Effect.flatMap(sameMachine ? same : fresh(mounts.length === 0), (container) =>
          viewIn(container, task.verifyUser ?? usualUser, mounts),
        ).pipe(unreachable),
    }
  })
