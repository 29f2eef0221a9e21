/** On a full disk, an agent or a verifier fails through no fault of its own, so what it did then does not count. */
import { statfsSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { Effect } from 'effect'
import { Unavailable } from '../../trajectories/base/unavailable.ts'
import { pollEvery } from '../run/poll.ts'
import { cachePath } from './cache.ts'
import { ifReadable } from './paths.ts'

/** What must stay free: enough for the journal to record the pause. A small disk needs only its share. */
const RESERVE = { bytes: 128 * 2 ** 20, files: 1000, share: 0.05 }
const LOOK_MS = 250

function isFull(folder: string): boolean {
  const { bavail, blocks, bsize, ffree, files } = statfsSync(folder)
  return (
    bavail * bsize < Math.min(RESERVE.bytes, blocks * bsize * RESERVE.share) ||
    ffree < Math.min(RESERVE.files, files * RESERVE.share)
  )
}

const diskFull = (what: string): Unavailable =>
  new Unavailable({
    message: `${what}\nMake room, for example with \`theseus cache prune\`, or set TMPDIR to a folder on a larger disk.`,
  })

/** A step that failed may have cleaned up after itself, and so only its last words tell. */
function complaintIn(error: unknown): Unavailable | undefined {
  const { message = '' } = (error ?? {}) as Partial<Error>
  const isOfDisk = /no space left on device|disk quota exceeded/i.test(message)
  return isOfDisk && !(error instanceof Unavailable)
    ? diskFull(`A disk is full: ${message}`)
    : undefined
}

/** Stops the work if the disk of the scratch folders, of the cache or of one of these is full at any time. */
export const whileDiskHasRoom =
  (...folders: string[]) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E | Unavailable, R> => {
    const look = (): Unavailable | undefined => {
      const full = [tmpdir(), cachePath(), ...folders].find((it) => ifReadable(() => isFull(it)))
      return full ? diskFull(`The disk that holds ${full} is full.`) : undefined
    }
    const check = Effect.suspend(() => look() ?? Effect.void)
    return Effect.andThen(check, work).pipe(
      Effect.tap(check),
      Effect.mapError((error) => look() ?? complaintIn(error) ?? error),
      Effect.catchAllDefect((defect) => complaintIn(defect) ?? Effect.die(defect)),
      Effect.raceFirst(Effect.flip(pollEvery(LOOK_MS, look))),
    )
  }
