/** Holds all the sandboxes of one rollout to a sum of memory and of disk, which no rlimit can. */
import { statfsSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { Effect, type Scope } from 'effect'
import { hostProgram } from './host-program.ts'
import type { SandboxProcess } from './sandbox.ts'

/** They hold for rollouts, and not for the user's own work. */
export interface Caps {
  memoryMb: number
  /** Beyond what it started with. */
  diskMb: number
}

const MB = 2 ** 20
const LOOK_MS = 1000

export class Quota {
  private readonly sandboxes = new Set<SandboxProcess>()
  /** Each tells the megabytes of new files in one place. */
  private readonly measures = new Set<Effect.Effect<number>>()
  private freeMb = freeMb()
  private diskAtMostMb = 0

  constructor(readonly caps: Caps) {}

  watch(sandbox: SandboxProcess): void {
    this.sandboxes.add(sandbox)
    void sandbox.closed.then(() => this.sandboxes.delete(sandbox))
  }

  /** `copied` is what the folder started with. */
  count(folder: string, copied: string[] = []): Effect.Effect<unknown, never, Scope.Scope> {
    return this.countBy(Effect.zipWith(sizeMb([folder]), sizeMb(copied), (now, then) => now - then))
  }

  countBy(measure: Effect.Effect<number>): Effect.Effect<unknown, never, Scope.Scope> {
    return Effect.acquireRelease(
      Effect.sync(() => this.measures.add(measure)),
      () => Effect.sync(() => this.measures.delete(measure)),
    )
  }

  /** Ends when a cap has been passed, and says which. */
  readonly exceeded: Effect.Effect<string> = Effect.gen(this, function* () {
    const { memoryMb, diskMb } = this.caps
    while (true) {
      yield* Effect.sleep(LOOK_MS)
      const suspect = yield* Effect.promise(() => this.look())
      if (!suspect) continue
      if (suspect === 'memory') return `Stopped at over ${memoryMb} MB of memory.`
      this.diskAtMostMb = 0
      for (const measure of this.measures) this.diskAtMostMb += yield* measure
      if (this.diskAtMostMb > diskMb) return `Stopped at over ${diskMb} MB of new files.`
    }
  })

  /** Folders are only walked once the disk as a whole has filled by enough to pass the cap. */
  private async look(): Promise<'memory' | 'disk' | undefined> {
    const [before, now] = [this.freeMb, freeMb()]
    this.freeMb = now
    this.diskAtMostMb += Math.max(0, before - now)
    const alive = [...this.sandboxes].filter((sandbox) => sandbox.isAlive())
    const isOver = async (accuracy: 'atMost' | 'exact'): Promise<boolean> => {
      const sizes = await Promise.all(alive.map((sandbox) => sandbox.memoryMb(accuracy)))
      return sizes.reduce((sum, size) => sum + size, 0) > this.caps.memoryMb
    }
    if ((await isOver('atMost')) && (await isOver('exact'))) return 'memory'
    return this.diskAtMostMb > this.caps.diskMb ? 'disk' : undefined
  }
}

function freeMb(): number {
  const { bavail, bsize } = statfsSync(tmpdir())
  return (bavail * bsize) / MB
}

/** Files come and go while `du` walks, which it takes for a failure. */
const sizeMb = (paths: string[]): Effect.Effect<number> =>
  paths.length === 0
    ? Effect.succeed(0)
    : hostProgram('sh', '-c', 'du -smc -- "$@" | tail -n 1', 'sh', ...paths).pipe(
        Effect.map((total) => Number.parseInt(total, 10)),
        Effect.orElseSucceed(() => 0),
      )
