import { expect, test } from 'vitest'
import { assignSplits } from '../../tasks/splits.ts'
import { drawTasks } from './tasks.ts'

const ALL = { dev: Infinity, gate: Infinity, test: Infinity }

function sealedOf(length, { seed = 1, first } = {}) {
  const tasks = assignSplits(Array.from({ length }, (_, n) => ({ id: `t${n}` })))
  const own = first
    ? tasks.map((task, n) => ({ ...task, split: n < first ? 'test' : 'dev' }))
    : tasks
  const { test } = drawTasks({ tasks: own }, { seed, sizes: ALL, pinned: [] })
  return test.map(({ id }) => id).sort()
}

test("a small suite's sealed test is filled up from gate, alike for every seed", () => {
  expect(sealedOf(90)).toHaveLength(40)
  expect(sealedOf(90, { seed: 2 })).toEqual(sealedOf(90))
  expect(sealedOf(30).length).toBeLessThanOrEqual(20)
})

test('splits that the user has set stay as they are', () => {
  expect(sealedOf(90, { first: 5 })).toHaveLength(5)
})
