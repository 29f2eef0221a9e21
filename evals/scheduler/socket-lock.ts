/**
 * A lock for Linux, on any file system. It is a socket with no file: the kernel lets go of it however
 * its process ends. A lock file would outlive a kill until it went stale, and could be taken from a
 * process that is only busy or suspended.
 */
import { realpathSync } from 'node:fs'
import { connect, createServer, type Server } from 'node:net'
import { Effect, type Scope } from 'effect'
import { digest } from '../../trajectories/base/random.ts'
import type { Unavailable } from '../../trajectories/base/unavailable.ts'

export interface Lock {
  /** Whether it was free. The scope then holds it. */
  take(home: string, id: string): Effect.Effect<boolean, Unavailable, Scope.Scope>
  /** It only looks, since taking the lock for a moment could turn away a `resume`. */
  isHeld(home: string, id: string): Effect.Effect<boolean>
}

const nameOf = (home: string, id: string): string => `\0theseus-${digest(realpathSync(home), id)}`

export const socketLock: Lock = {
  take: (home, id) =>
    Effect.acquireRelease(
      Effect.async<Server>((resume) => {
        const server = createServer((socket) => socket.destroy())
        const settle = (): void => resume(Effect.succeed(server))
        server.once('error', settle).listen(nameOf(home, id), settle)
      }),
      (server) => Effect.async<void>((resume) => void server.close(() => resume(Effect.void))),
    ).pipe(Effect.map((server) => server.listening)),
  isHeld: (home, id) =>
    Effect.async((resume) => {
      const socket = connect(nameOf(home, id))
        .once('error', () => resume(Effect.succeed(false)))
        .once('connect', () => {
          socket.destroy()
          resume(Effect.succeed(true))
        })
    }),
}
