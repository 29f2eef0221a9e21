/** Where the benchmarks find the built command and its peers, and where they put their own files. */
import { execFileSync } from 'node:child_process'
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { times } from './figures.ts'

export const THESEUS = resolve('dist/theseus.js')

export const peer = (file: string): string => resolve('scripts/bench/peers', file)

const PEERS = resolve(process.env.PEERS ?? join(tmpdir(), 'theseus-peers'))

/** The path of a program in the peers' Python environment, which the first call makes. */
export function installed(program: string): string {
  const pathOf = (name: string): string => join(PEERS, 'bin', name)
  if (!existsSync(pathOf('mini'))) {
    console.error(`Installing the peers from PyPI into ${PEERS}`)
    execFileSync('python3', ['-m', 'venv', PEERS])
    execFileSync(pathOf('pip'), ['install', '--quiet', '--requirement', peer('requirements.txt')])
  }
  return pathOf(program)
}

const root = mkdtempSync(join(tmpdir(), 'theseus-bench-'))
process.on('exit', () => rmSync(root, { recursive: true, force: true }))

/** A new folder, which lasts as long as the benchmark. */
export const scratchFolder = (): string => mkdtempSync(join(root, 'folder-'))

export function writeTasks(folder: string, count: number, verify: string): void {
  const task = (id: number): string => JSON.stringify({ id, instruction: 'Go.', verify })
  writeFileSync(join(folder, 'tasks.jsonl'), times(count, task).join('\n'))
}
