/** How much memory a container uses. Its processes may be in a virtual machine, so the engine is asked. */
import { Effect } from 'effect'
import { type Engine, engineRun } from './engine.ts'

/** As bubblewrap's sandboxes are measured. The engine's own figure counts cached files too. */
const PROPORTIONAL = 'cat /proc/[0-9]*/smaps_rollup; true'
const KILOBYTES = /(?<=^Pss_(?:Anon|Shmem):\s+)\d+/gm

const USAGE = /^(\S+) ([\d.]+) ?([kmgt]?)(i?)b/gim

export async function memoryMbOf(
  engine: Engine,
  name: string,
  accuracy: 'atMost' | 'exact',
): Promise<number> {
  const atMost = async (): Promise<number> => (await usageOfAll(engine)).get(name) ?? 0
  if (accuracy === 'atMost') return atMost()
  const sizes = await outputOf(engine, 'exec', name, 'sh', '-c', PROPORTIONAL)
  // A container that has used up its processes cannot be entered.
  return sizes.match(KILOBYTES)?.reduce((sum, kb) => sum + Number(kb) / 1024, 0) ?? atMost()
}

let asking: Promise<Map<string, number>> | undefined

/** The answer takes a second or two, so all who ask meanwhile share it. */
function usageOfAll(engine: Engine): Promise<Map<string, number>> {
  asking ??= outputOf(engine, 'stats', '--no-stream', '--format', '{{.Name}} {{.MemUsage}}')
    .then(megabytesByName)
    .finally(() => {
      asking = undefined
    })
  return asking
}

/** Docker counts in MiB, and Podman in MB. */
export const megabytesByName = (stats: string): Map<string, number> =>
  new Map(
    Array.from(stats.matchAll(USAGE), ([, name = '', amount, prefix, isBinary]) => {
      const power = ' kmgt'.indexOf(prefix?.toLowerCase() || ' ')
      return [name, (Number(amount) * (isBinary ? 1024 : 1000) ** power) / 2 ** 20]
    }),
  )

const outputOf = (engine: Engine, ...args: string[]): Promise<string> =>
  Effect.runPromise(Effect.orElseSucceed(engineRun(engine, ...args), () => ''))
