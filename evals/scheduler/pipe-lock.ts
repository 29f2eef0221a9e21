/** A lock for any POSIX system. Its holder has a named pipe open, which the kernel closes however the process ends. */
import { randomUUID } from 'node:crypto'
import { closeSync, constants, mkdirSync, openSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { hostProgram } from '../../runtime/sandbox/host-program.ts'
import { ifReadable } from '../../runtime/sandbox/paths.ts'
import { Unavailable } from '../../trajectories/base/unavailable.ts'
import type { Lock } from './socket-lock.ts'

const { O_NONBLOCK, O_RDONLY, O_WRONLY } = constants

const folderOf = (home: string): string => join(home, 'running')

const pipesOf = (home: string, id: string): string[] =>
  (ifReadable(() => readdirSync(folderOf(home))) ?? [])
    .filter((name) => name.startsWith(`${id}.lock-`))
    .map((name) => join(folderOf(home), name))

/** A pipe that nobody reads cannot be opened for writing. */
function isOpen(pipe: string): boolean {
  const file = ifReadable(() => openSync(pipe, O_WRONLY | O_NONBLOCK))
  if (file !== undefined) closeSync(file)
  return file !== undefined
}

/** Each contender shows its own pipe before it looks for others, so two can never both win. */
export const pipeLock: Lock = {
  take: (home, id) =>
    Effect.gen(function* () {
      const unique = randomUUID()
      const draft = join(folderOf(home), unique)
      const own = join(folderOf(home), `${id}.lock-${unique}`)
      mkdirSync(folderOf(home), { recursive: true })
      yield* Effect.mapError(
        hostProgram('mkfifo', draft),
        ({ message }) => new Unavailable({ message: `${home} cannot hold a lock: ${message}` }),
      )
      const file = openSync(draft, O_RDONLY | O_NONBLOCK)
      renameSync(draft, own)
      const release = Effect.sync(() => {
        rmSync(own, { force: true })
        closeSync(file)
      })
      const others = pipesOf(home, id).filter((pipe) => pipe !== own)
      if (others.some(isOpen)) return yield* Effect.as(release, false)
      for (const stale of others) rmSync(stale, { force: true })
      return yield* Effect.as(
        Effect.addFinalizer(() => release),
        true,
      )
    }).pipe(Effect.uninterruptible),
  isHeld: (home, id) => Effect.sync(() => pipesOf(home, id).some(isOpen)),
}
