/** A machine that is a running container: each sandbox is a further process in it. */
import { randomUUID } from 'node:crypto'
import { Effect, type Scope } from 'effect'
import { sandbox } from '../backend.ts'
import { type Engine, engineRun } from '../container/engine.ts'
import { labelsOf } from '../container/leftovers.ts'
import { attach } from '../container/process.ts'
import { hostProgram, type ProgramFailed } from '../host-program.ts'
import type { Machine, Mount } from '../sandbox.ts'

export type Engaged<A> = Effect.Effect<A, ProgramFailed, Scope.Scope>

/** What a rollout's container is to be, alone or as the main one of several. */
export interface ContainerPlan {
  image: string
  /** Those that its entry point gets. */
  variables: Record<string, string>
  memoryMb: number
  /** A network that leads out. */
  network?: string
}

export const PROCESSES = 4096
/** What an entry point is given to hand over to, as in Harbor. */
export const IDLE: string[] = ['sh', '-c', 'sleep infinity']

export const newName = (): string => `theseus-${randomUUID()}`

export const variableOptions = (variables: Record<string, string> = {}): string[] =>
  Object.entries(variables).flatMap((variable) => ['--env', variable.join('=')])

/** Makes something in the engine under a new name, which lasts as long as the scope. */
const inEngine = (engine: Engine, make: string[], rest: string[], remove: string[]) =>
  Effect.gen(function* () {
    const name = newName()
    const labels = yield* labelsOf(engine)
    yield* Effect.addFinalizer(() => Effect.ignore(engineRun(engine, ...remove, name)))
    const named = make[0] === 'run' ? ['--name', name] : [name]
    yield* Effect.uninterruptible(engineRun(engine, ...make, ...labels, ...named, ...rest))
    return name
  })

/** Each rollout has its own, so that none reaches another's services. */
export const openNetwork = (engine: Engine): Engaged<string> =>
  inEngine(engine, ['network', 'create'], [], ['network', 'rm'])

export class Container implements Machine {
  readonly keepsProcesses = true
  readonly isContainer = true

  constructor(
    private readonly engine: Engine,
    private readonly name: string,
  ) {}

  static run(engine: Engine, plan: ContainerPlan, withEntryPoint: boolean): Engaged<Container> {
    const { image, variables, memoryMb, network = 'none' } = plan
    const options = [
      ...['run', '--detach', '--hostname', 'sandbox', '--network', network],
      ...['--memory', `${memoryMb}m`, '--pids-limit', `${PROCESSES}`],
      ...variableOptions(variables),
      ...(withEntryPoint ? [] : ['--entrypoint', '']),
    ]
    const remove = ['rm', '-fv', ...(engine.isPodman ? ['--time', '0'] : [])]
    const started = inEngine(engine, options, [image, ...IDLE], remove)
    return Effect.map(started, (name) => new Container(engine, name))
  }

  /** An engine cannot kill what it has started in a container, so the program notes the id of its group. */
  readonly start: Machine['start'] = (program, view) => {
    const { user, variables, hasNode } = view
    // An image may have no Node, so Code mode's programs run beside it, and reach it through tools.
    if (hasNode) return sandbox.start(program, { ...view, machine: undefined })
    const file = `/dev/shm/.${newName()}`
    const options = [...(user ? ['--user', user] : []), ...variableOptions(variables)]
    const noting = ['sh', '-c', 'echo $$ > "$0"; exec "$@"', file]
    const args = ['exec', '--interactive', ...options, this.name, ...noting, ...program]
    const end = this.asRoot('kill -9 -- -$(< "$1")', file)
    // The engine holds the whole container to its limit.
    return Effect.map(attach(this.engine, args, this.name, end), (it) => ({
      ...it,
      memoryMb: () => 0,
    }))
  }

  /** Runs a short script of Theseus's own. */
  asRoot(script: string, ...args: string[]): Effect.Effect<string, ProgramFailed> {
    const command = ['bash', '-c', script, 'bash', ...args]
    return engineRun(this.engine, 'exec', '--user', '0', '--workdir', '/', this.name, ...command)
  }

  /** Shows a copy of a folder, in place of whatever was there, for as long as the scope lasts. */
  show({ source, target }: Mount): Engaged<void> {
    const empty = this.asRoot('rm -rf "$1" && mkdir -p "$1"', target)
    return Effect.gen(this, function* () {
      yield* Effect.acquireRelease(empty, () => Effect.ignore(this.asRoot('rm -rf "$1"', target)))
      yield* engineRun(this.engine, 'cp', `${source}/.`, `${this.name}:${target}`)
      yield* this.asRoot('chmod -R a+rX "$1" && chmod 777 "$1"', target)
    })
  }

  /** Replaces a folder with that of another container. */
  takeFrom(other: Container, folder: string): Effect.Effect<unknown, ProgramFailed> {
    const pipe = 'set -o pipefail; "$0" cp "$1:$3" - | "$0" cp - "$2:$(dirname "$3")"'
    return Effect.andThen(
      this.asRoot('rm -rf "$1"', folder),
      hostProgram('bash', '-c', pipe, this.engine.program, other.name, this.name, folder),
    )
  }

  link(network: string, isOn: boolean): Effect.Effect<unknown, ProgramFailed> {
    return engineRun(this.engine, 'network', isOn ? 'connect' : 'disconnect', network, this.name)
  }

  /** Of the files that it has changed. */
  get sizeMb(): Effect.Effect<number> {
    const args = ['container', 'inspect', '--size', '--format', '{{json .SizeRw}}', this.name]
    return engineRun(this.engine, ...args).pipe(
      Effect.map((bytes) => Number(bytes) / 2 ** 20 || 0),
      Effect.orElseSucceed(() => 0),
    )
  }

  get lastWords(): Effect.Effect<string> {
    const script = '"$0" logs --tail 10 "$1" 2>&1'
    const logs = hostProgram('sh', '-c', script, this.engine.program, this.name)
    return Effect.orElseSucceed(logs, () => '')
  }
}
