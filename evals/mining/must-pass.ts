/** The list, among a mined task's tests, of those that its verifier demands. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { tasksIn } from '../capture/suite-writer.ts'
import { Mined } from './groups.ts'

const listIn = (testsFolder: string): string => join(testsFolder, 'must-pass')

export const writeMustPass = (testsFolder: string, names: string[]): void =>
  writeFileSync(listIn(testsFolder), `${names.join('\n')}\n`)

/** A test may first show itself flaky after many tasks. Each keeps those that it is about, or doing nothing could pass. */
export function stopDemanding(suite: string, flaky: string[]): void {
  if (flaky.length === 0) return
  for (const { testsFolder, metadata } of tasksIn(suite)) {
    const own = Mined.safeParse(metadata).data?.tests
    const folder = resolve(dirname(suite), testsFolder ?? '')
    if (!own?.length || !existsSync(listIn(folder))) continue
    const names = readFileSync(listIn(folder), 'utf8').split('\n').filter(Boolean)
    const steady = names.filter((name) => own.includes(name) || !flaky.includes(name))
    if (steady.length < names.length) writeMustPass(folder, steady)
  }
}
