import {
  existsSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { Effect, type Scope } from 'effect'
import { removeFolder } from './folders.ts'
import { ifReadable } from './paths.ts'

/** Part of the key of all that is built for a task, so that what was built in another way is never read. */
export const CACHE_VERSION = 3

/** Models and environments are large and belong to no one home, so they share the user's cache. */
export const cachePath = (...parts: string[]): string =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'theseus', ...parts)

const USERS = 'users'

/** Notes that this process uses the cache, so that nothing is pruned under its rollouts. */
function checkIn(): void {
  const note = cachePath(USERS, `${process.pid}`)
  if (noted.has(note)) return
  mkdirSync(dirname(note), { recursive: true })
  writeFileSync(note, '')
  if (noted.size === 0)
    process.once('exit', () => noted.forEach((it) => void rmSync(it, { force: true })))
  noted.add(note)
}
const noted = new Set<string>()

/** When the first of the processes that are now at work began to use the cache. */
export function inUseSince(): number {
  const others = (ifReadable(() => readdirSync(cachePath(USERS))) ?? []).filter(
    (pid) => +pid !== process.pid && ifReadable(() => process.kill(+pid, 0)),
  )
  const times = others.flatMap(
    (pid) => ifReadable(() => lstatSync(cachePath(USERS, pid)).mtimeMs) ?? [],
  )
  return Math.floor(Math.min(...times))
}

/** Where a thing is put together, so that a broken or interrupted one never enters the cache. */
export const stagingFolder: Effect.Effect<string, never, Scope.Scope> = Effect.acquireRelease(
  Effect.sync(() => {
    checkIn()
    return mkdtempSync(cachePath('staging-'))
  }),
  removeFolder,
)

export function moveIntoCache(staged: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  try {
    renameSync(staged, path)
  } catch (error) {
    // Another process may have made the same thing meanwhile.
    if (!existsSync(path)) throw error
  }
}

const makers = new Map<string, Effect.Semaphore>()

/** Whoever wants the same thing meanwhile waits, and then finds it made. */
export function alone(
  thing: string,
): <A, E, R>(make: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R> {
  const maker = makers.get(thing) ?? Effect.unsafeMakeSemaphore(1)
  makers.set(thing, maker)
  return maker.withPermits(1)
}

/** The path of a cached thing. If it is not there yet, `make` is given a path at which to make it. */
export function cached<E, R>(
  kind: string,
  key: string,
  make: (path: string) => Effect.Effect<void, E, R>,
): Effect.Effect<string, E, Exclude<R, Scope.Scope>> {
  const path = cachePath(kind, key)
  return Effect.gen(function* () {
    checkIn()
    if (!existsSync(path)) {
      const staged = join(yield* stagingFolder, key)
      yield* make(staged)
      moveIntoCache(staged, path)
    }
    lutimesSync(path, new Date(), new Date())
    return path
  }).pipe(Effect.scoped, alone(path))
}
