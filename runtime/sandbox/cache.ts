import { existsSync, mkdirSync, mkdtempSync, renameSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { Effect, type Scope } from 'effect'
import { removeFolder } from './folders.ts'

/** Part of the key of all that is built for a task, so that what was built in another way is never read. */
export const CACHE_VERSION = 3

/** Models and environments are large and belong to no one home, so they share the user's cache. */
export const cachePath = (...parts: string[]): string =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'theseus', ...parts)

/** Where a thing is put together, so that a broken or interrupted one never enters the cache. */
export const stagingFolder: Effect.Effect<string, never, Scope.Scope> = Effect.acquireRelease(
  Effect.sync(() => {
    mkdirSync(cachePath(), { recursive: true })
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

/** The path of a cached thing. If it is not there yet, `make` is given a path at which to make it. */
export function cached<E, R>(
  kind: string,
  key: string,
  make: (path: string) => Effect.Effect<void, E, R>,
): Effect.Effect<string, E, Exclude<R, Scope.Scope>> {
  const path = cachePath(kind, key)
  const maker = makers.get(path) ?? Effect.unsafeMakeSemaphore(1)
  makers.set(path, maker)
  return Effect.gen(function* () {
    if (existsSync(path)) return path
    const staged = join(yield* stagingFolder, key)
    yield* make(staged)
    moveIntoCache(staged, path)
    return path
  }).pipe(Effect.scoped, maker.withPermits(1))
}
