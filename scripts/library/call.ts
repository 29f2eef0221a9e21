/**
 * Does a job in a process of the command. A night's work then takes none of the caller's signals,
 * memory or time, and leaves nothing behind in it.
 */
import { type ChildProcessByStdio, spawn } from 'node:child_process'
import { once } from 'node:events'
import { resolve } from 'node:path'
import { createInterface } from 'node:readline'
import type { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { packageFile } from '../../trajectories/base/package-files.ts'
import type { Call, Proposing, Selection } from './options.ts'
import type { Brief } from './proposals.ts'

const BAD_INPUT = 2
const LAST_LINES = 5

export class TheseusError extends Error {
  override readonly name = 'TheseusError'

  constructor(
    message: string,
    /** `bad-input` needs other options or files. After `unavailable`, the same call may work later. */
    readonly kind: 'bad-input' | 'unavailable',
  ) {
    super(message)
  }
}

export async function call<Result>(
  command: string,
  {
    ids = [],
    cwd = '.',
    env,
    signal,
    onProgress,
    propose,
    ...options
  }: Call & Selection & Proposing,
): Promise<Result> {
  signal?.throwIfAborted()
  const args = [packageFile('dist/theseus.js'), command, '--json', ...flagsOf(options), ...ids]
  const child = spawn(process.execPath, args, {
    cwd: resolve(cwd),
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe', propose ? 'ipc' : 'ignore'],
  }) as ChildProcessByStdio<null, Readable, Readable>
  let lastLines: string[] = []
  createInterface(child.stderr).on('line', (line) => {
    lastLines = [...lastLines, line].slice(-LAST_LINES)
    onProgress?.(line)
  })

  // Spawn's own `signal` would not wait for the sandboxes to be cleaned up.
  const stop = (): boolean => child.kill()
  signal?.addEventListener('abort', stop)
  let thrown: { error: unknown } | undefined
  child.on('message', async ({ id, brief }: { id: string; brief: Brief }) => {
    try {
      // The campaign may have ended meanwhile, and its result then says why.
      child.send({ id, answer: await propose?.(brief) }, () => {})
    } catch (error) {
      thrown = { error }
      stop()
    }
  })
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]).finally(
    () => signal?.removeEventListener('abort', stop),
  )
  signal?.throwIfAborted()
  if (thrown) throw thrown.error

  const result = output ? JSON.parse(output) : { error: lastLines.join('\n') || 'It was killed.' }
  if (!('error' in result)) return result
  throw new TheseusError(result.error, status === BAD_INPUT ? 'bad-input' : 'unavailable')
}

/** A value is joined to its flag, so that it cannot be taken for another, and a list by commas. */
export const flagsOf = (options: object): string[] =>
  Object.entries(options).flatMap(([key, value]) => {
    const flag = `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`
    if (value === undefined || value === false) return []
    return value === true ? flag : `${flag}=${value}`
  })
