/** Which process, if any, is at work on a journal. */
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Effect, type Scope } from 'effect'
import { z } from 'zod'
import { readText, validate } from '../../trajectories/base/input.ts'
import { Unavailable } from '../../trajectories/base/unavailable.ts'
import { pipeLock } from './pipe-lock.ts'
import { socketLock } from './socket-lock.ts'

const lock = process.platform === 'linux' ? socketLock : pipeLock

export const hold = (home: string, id: string): Effect.Effect<void, Unavailable, Scope.Scope> =>
  Effect.flatMap(lock.take(home, id), (wasFree) =>
    wasFree
      ? writePid(home, id)
      : new Unavailable({ message: `${id} is running in another process.` }),
  )

const pidPath = (home: string, id: string): string => join(home, 'running', `${id}.pid`)

/** In a file of the home, since anyone on the machine could answer on a socket. */
const writePid = (home: string, id: string): Effect.Effect<void, never, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.sync(() => {
      mkdirSync(dirname(pidPath(home, id)), { recursive: true })
      writeFileSync(pidPath(home, id), `${process.pid}\n`)
    }),
    () => Effect.sync(() => rmSync(pidPath(home, id), { force: true })),
  )

/** The process that holds a journal. A kill leaves its file behind, so ask `isRunning` first. */
export const holderOf = (home: string, id: string): number =>
  validate(pidPath(home, id), z.int().positive(), Number(readText(pidPath(home, id))))

export const isRunning = lock.isHeld
