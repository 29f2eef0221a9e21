/** Work that is done once, however often the comparison is stopped and started. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { journalIds } from '../../../trajectories/store/home.ts'
import { resume } from '../../library/index.ts'
import type { Call } from '../../library/options.ts'
import { CONCURRENCY, FOLDER } from './protocol.ts'

export async function piece<Result>(
  name: string,
  work: (home: string) => Promise<Result>,
): Promise<Result> {
  const [file, home] = [join(FOLDER, `${name}.json`), join(FOLDER, 'homes', name)]
  if (!existsSync(file)) {
    console.error(`\nThere is no ${file}, so that is measured now.`)
    mkdirSync(home, { recursive: true })
    writeFileSync(file, JSON.stringify(await work(home)))
  }
  return JSON.parse(readFileSync(file, 'utf8'))
}

export const callIn = (home: string): Call & { concurrency: number } => ({
  home,
  concurrency: CONCURRENCY,
  onProgress: console.error,
})

/** Begins the eval or campaign of a home, or goes on with it, and gives the status in which it stops. */
export async function advance(
  home: string,
  begin: (call: Call) => Promise<{ status: string }>,
): Promise<string> {
  const call = callIn(home)
  return (await (journalIds(home).length > 0 ? resume(call) : begin(call))).status
}

export function expectCompleted(home: string, status: string): void {
  if (status !== 'completed') throw new Error(`The work in ${home} is ${status}.`)
}
