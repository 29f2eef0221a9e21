/** Follows a container through the engine's command that is attached to it. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Readable, Writable } from 'node:stream'
import { Effect, type Scope } from 'effect'
import type { Unavailable } from '../../../trajectories/base/unavailable.ts'
import type { SandboxProcess } from '../sandbox.ts'
import { cannotStart, type Engine, engineRun } from './engine.ts'
import { memoryMbOf } from './memory.ts'

export interface Attached extends SandboxProcess {
  stdin: Writable
  stdout: Readable
}

/** `args` are a `run -i` or an `exec -i` in the container with this name. `end` kills the program. */
export function attach(
  engine: Engine,
  args: string[],
  name: string,
  end: Effect.Effect<unknown, unknown> = engineRun(engine, 'rm', '-fv', name),
): Effect.Effect<Attached, Unavailable, Scope.Scope> {
  const start = async (): Promise<Attached> => {
    // Detached, it is spared the terminal's Ctrl-C, which would leave the container behind.
    const child = spawn(engine.program, args, { detached: true, cwd: '/' })
    await once(child, 'spawn')
    child.stdin.on('error', () => {})
    const isAlive = (): boolean => child.exitCode === null && child.signalCode === null
    const exited = once(child, 'exit')
    let killing: Promise<void> | undefined
    const kill = async (): Promise<void> => {
      await Effect.runPromise(Effect.ignore(end))
      child.kill('SIGKILL')
      await exited
    }
    return {
      stdin: child.stdin,
      stdout: child.stdout,
      stderr: child.stderr,
      channels: [],
      closed: once(child, 'close').then(([status]) => (killing ? null : status)),
      isAlive: () => isAlive() && !killing,
      async kill() {
        if (isAlive()) killing ??= kill()
        await killing
      },
      memoryMb: (accuracy) => memoryMbOf(engine, name, accuracy),
    }
  }
  return Effect.acquireRelease(
    Effect.tryPromise({ try: start, catch: (error) => cannotStart(engine, `${error}`) }),
    ({ kill }) => Effect.promise(kill),
  )
}
