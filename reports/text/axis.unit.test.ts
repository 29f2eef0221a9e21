import { expect, test } from 'vitest'
import { reachOf } from './axis.ts'

const small = [0.05, 0.08, 0.1].map((end) => ({ gain: 0.01, interval: [-0.03, end] }))

test('an axis holds every dot, and every interval but one that is far wider than the rest', () => {
  expect(reachOf(small)).toBe(0.1)
  expect(reachOf([...small, { gain: -0.02, interval: [-0.58, 0.43] }])).toBe(0.1)
  expect(reachOf([...small, { gain: 0.6, interval: [0.4, 0.8] }])).toBe(0.6)
  expect(reachOf([])).toBe(0.01)
})
