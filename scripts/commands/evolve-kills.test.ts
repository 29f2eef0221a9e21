import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { draws } from '../../trajectories/base/random.ts'
import { calls, says, start, stored } from '../fixtures/command.fixture.ts'
import { bench, git, mostlyFenced } from '../fixtures/evolve.fixture.ts'
import { longTest } from '../fixtures/long.fixture.ts'

const KILLS = 50
const AT_ONCE = 2

const linesIn = (cwd) =>
  existsSync(join(cwd, '.theseus/journals'))
    ? stored(cwd, 'journals').flatMap((path) => readFileSync(path, 'utf8').split('\n')).length
    : 0

/** Two steps come before the reply that decides, so that a kill finds rollouts half paid for. */
const slowly = (body) => {
  const { messages } = body
  const steps = messages.filter(({ role }) => role === 'assistant').length
  if (steps < 2) return calls('bash', { command: `echo ${steps}` })
  return steps === 2 ? mostlyFenced('', Number(messages[1].content.match(/\d+/))) : says('Done.')
}

longTest(
  'killed at random points, a campaign ends as it would have, and pays for nothing twice',
  async () => {
    const setting = {
      script: slowly,
      sizes: { dev: 4, gate: 6, test: 8 },
      settings: {
        candidates: 2,
        proposer: 'catalogue',
        freeze: 'loop',
        concurrency: AT_ONCE,
      },
    }
    const [calm, rough] = [await bench(setting), await bench(setting)]
    const expected = (await calm.run('evolve', '--json')).json
    const length = linesIn(calm.cwd)

    const points = draws(KILLS, 'points')
      .map((lot) => 2 + lot * 0.95 * length)
      .sort((a, b) => a - b)
    const delays = draws(KILLS, 'delays')
    let repeats = 0
    for (const [index, point] of points.entries()) {
      const before = linesIn(rough.cwd)
      const { child, done } = start([index === 0 ? 'evolve' : 'resume'], rough.options)
      while (child.exitCode === null && linesIn(rough.cwd) < Math.max(point + repeats, before + 1))
        await setTimeout(5)
      await setTimeout(40 * delays[index])
      expect(child.exitCode).toBeNull()
      process.kill(-child.pid, 'SIGKILL')
      await done
      repeats = countRepeats(rough.cwd)
    }
    expect((await rough.run('status', '--json')).json).toMatchObject({
      status: 'paused',
      test: null,
    })

    const { json } = await rough.run('resume', '--json')
    const outcome = ({ candidates, champion, test, spend }) => ({
      verdicts: candidates.map(({ title, reason }) => [title, reason]),
      lineage: git(champion, 'log', '--format=%s %T'),
      test,
      tokens: spend.tokens,
    })
    expect(outcome(json)).toEqual(outcome(expected))
    expect(json.champion.isSeed).toBe(false)
    const finished = rough
      .events()
      .flatMap(({ preset, rollout }) =>
        rollout ? `${preset} ${rollout.task} ${rollout.trial}` : [],
      )
    expect([new Set(finished).size, finished.length]).toEqual(
      Array(2).fill(expected.spend.rollouts),
    )
    expect(rough.server.requests.length - calm.server.requests.length).toBeLessThanOrEqual(
      KILLS * AT_ONCE,
    )
  },
)

/** The lines that a journal has only because of kills. */
function countRepeats(cwd) {
  const text = readFileSync(stored(cwd, 'journals')[0], 'utf8')
  const count = (type) => text.split(`"type":"${type}"`).length - 1
  const results = count('rollout/finished') + count('candidate/proposed')
  return count('campaign/resumed') + count('run/abandoned') + count('run/started') - results
}

const EMPTY = { status: 402, body: { error: { message: 'Insufficient Balance' } } }
const quick = { choices: ['run-code-blocks'], sizes: { dev: 2, gate: 4, test: 1 } }

test('an empty account pauses a campaign, which no second process can take, until it is filled', async () => {
  let isEmpty = true
  const solver = (split, n) => (split === 'gate' && isEmpty ? EMPTY : mostlyFenced(split, n))
  const { run, options } = await bench({ ...quick, solver })
  const stopped = await run('evolve')
  expect([stopped.status, stopped.stderr]).toEqual([
    1,
    expect.stringMatching(/theseus resume campaign-.*Insufficient Balance/s),
  ])
  expect((await run('status')).stdout).toMatch(/It is paused.*Insufficient Balance/)

  const { child, done } = start(['resume', '--wait-minutes', '5', '--json'], options)
  await new Promise((paused) =>
    child.stderr.on('data', (text) => `${text}`.includes('Looking again') && paused()),
  )
  expect((await run('resume')).stderr).toContain('running in another process')
  isEmpty = false
  expect((await done).json).toMatchObject({
    status: 'completed',
    candidates: [{ verdict: 'provisional' }],
  })
})

test('an endpoint that is down from the start is not waited for', async () => {
  const solver = () => ({
    status: 503,
    body: { error: { message: 'down' } },
    headers: { 'retry-after-ms': '1' },
  })
  const { run } = await bench({ ...quick, solver })
  const { status, stderr } = await run('evolve', '--wait-minutes', '60')
  expect([status, stderr]).toEqual([1, expect.stringMatching(/503 down.*\n2 tasks in a row/)])
})
