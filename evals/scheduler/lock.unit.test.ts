import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { buildSync } from 'esbuild'
import { describe, expect, onTestFinished, test } from 'vitest'
import { folderWith } from '../../scripts/fixtures/command.fixture.ts'
import { pipeLock } from './pipe-lock.ts'
import { socketLock } from './socket-lock.ts'

const scoped = (effect) => Effect.runPromise(Effect.scoped(effect))

async function holder(kind, home) {
  const contents = `import * as Effect from 'effect/Effect'
    import { ${kind}Lock as lock } from './${kind}-lock.ts'
    const held = Effect.tap(lock.take(process.argv[2], 'night'), (isFree) => console.log(isFree))
    Effect.runPromise(Effect.scoped(Effect.andThen(held, Effect.never)))`
  const outfile = join(folderWith(), 'holder.cjs')
  const stdin = { contents, resolveDir: import.meta.dirname }
  buildSync({ stdin, outfile, bundle: true, platform: 'node' })
  const child = spawn(process.execPath, [outfile, home])
  onTestFinished(() => child.kill('SIGKILL'))
  expect(`${await once(child.stdout, 'data')}`).toMatch('true')
  return child
}

describe.each([
  ['socket', socketLock],
  ['pipe', pipeLock],
])('the %s lock', (kind, lock) => {
  test('is held by a suspended process, and not by a killed one', async () => {
    const home = folderWith({ 'running/other.pid': '' })
    const look = () => scoped(Effect.all([lock.isHeld(home, 'night'), lock.take(home, 'night')]))
    const child = await holder(kind, home)
    child.kill('SIGSTOP')
    expect(await look()).toEqual([true, false])
    expect(await scoped(lock.take(home, 'night-2'))).toBe(true)

    child.kill('SIGKILL')
    await once(child, 'exit')
    expect(await look()).toEqual([false, true])
    expect(await look()).toEqual([false, true])
    expect(readdirSync(join(home, 'running'))).toEqual(['other.pid'])
  })

  test('goes to one of many who ask at once', async () => {
    const all = Array(8).fill(lock.take(folderWith(), 'night'))
    const taken = await scoped(Effect.all(all, { concurrency: 'unbounded' }))
    expect(taken.filter(Boolean)).toHaveLength(1)
  })
})
