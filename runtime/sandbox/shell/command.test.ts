import { existsSync } from 'node:fs'
import { Effect } from 'effect'
import { expect, test } from 'vitest'
import { processesWith } from '../../../scripts/fixtures/command.fixture.ts'
import { bareView } from '../view.ts'
import { scratchWorkspace } from '../workspace.ts'
import { runCommand } from './command.ts'

const run = (command, options) =>
  Effect.runPromise(
    Effect.scoped(
      Effect.flatMap(scratchWorkspace({ 'in/a.txt': 'hello\n' }), (workspace) =>
        Effect.map(runCommand(command, bareView(workspace), options), (result) => ({
          ...result,
          workspace,
        })),
      ),
    ),
  )

test('a command works in /app without root, and its workspace goes with the scope', async () => {
  const { output, exitCode, workspace } = await run(
    'pwd; echo more >> in/a.txt; cat in/a.txt >&2; test $(id -u) != 0 && exit 3',
  )
  expect([output, exitCode]).toEqual(['/app\nhello\nmore\n', 3])
  expect(existsSync(workspace.path)).toBe(false)
})

test('a command does not wait for input, nor for what it left in the background', async () => {
  expect(await run('sleep 987002 & cat')).toMatchObject({ exitCode: 0, timedOut: false })
  await expect.poll(() => processesWith('sleep 987002')).toEqual([])
})

test('a command can open /dev/stdin and /dev/stderr', async () => {
  const { output } = await run('cat /dev/stdin > /dev/stderr', { stdin: 'through' })
  expect(output).toBe('through')
})

test('a flood of output keeps its head and its tail', async () => {
  const { output, truncated } = await run('echo first; yes | head -c 50000000; echo last')
  expect([truncated, output.slice(0, 5), output.slice(-5)]).toEqual([true, 'first', 'last\n'])
  expect(output.length).toBeLessThan(4_000_000)
})
