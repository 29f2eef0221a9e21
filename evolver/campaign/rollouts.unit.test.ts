import { expect, test } from 'vitest'
import { tasksAgain } from '../planning/tasks.ts'
import { planted } from './dice.fixture.ts'
import { simulate } from './simulation.fixture.ts'

const ERROR = { status: 'error', outcome: 'error', reward: 0, problem: 'HTTP 400: no such thing' }
const propose = (request) => planted(request, { gain: 0.4 })
const small = () => ({ dev: 20, gate: 20, test: 10, candidates: 1 })

test.each(['dev', 'gate'])(
  'a candidate that alone makes the endpoint fail on %s is blamed for it',
  async (split) => {
    const spoil = (rollout, { preset }) =>
      preset.plugins.c1 && rollout.split === split ? { ...rollout, ...ERROR } : rollout
    const { record } = await simulate({ ...small(), gate: 100, spoil }, 'blame', propose)
    expect(record.candidates[0].judged.verdict).toBe(split === 'dev' ? 'invalid' : 'reverted')
    expect(record.pairs).toHaveLength(record.night.pairs)
  },
)

test('a task on which every preset meets an error drops its pair', async () => {
  const spoil = (rollout) => (rollout.task === 't25' ? { ...rollout, ...ERROR } : rollout)
  const { record, events } = await simulate({ ...small(), spoil }, 'flagged', (it) => planted(it))
  expect(events.some(({ rollout }) => rollout?.task === 't25')).toBe(true)
  expect(record.pairs.map(({ task }) => task)).not.toContain('t25')
})

test('the same error is an outage if the incumbent then has it too', async () => {
  let isDown = false
  const spoil = (rollout, { preset }) => {
    isDown ||= !!preset.plugins.c1
    return isDown ? { ...rollout, ...ERROR } : rollout
  }
  await expect(simulate({ ...small(), spoil }, 'outage', propose)).rejects.toThrow(ERROR.problem)
})

test('of copies that a plan has in several splits, the least held-out ones stay', () => {
  const units = { a: 'x', b: 'x', c: 'x', d: 'y', e: 'y', f: 'z', g: 'z' }
  const tasks = Object.entries(units).map(([id, unit]) => ({ id, tie: { unit } }))
  const again = tasksAgain({ tasks }, { dev: ['a'], gate: ['b', 'd'], test: ['c', 'e', 'f', 'g'] })
  const ids = Object.values(again).map((split) => split.map(({ id }) => id))
  expect(ids).toEqual([['a'], ['d'], ['f', 'g']])
})
