import { expect, test } from 'vitest'
import { loadPreset } from '../../runtime/presets/files.ts'
import { draw } from '../../trajectories/base/random.ts'
import { CHANGES } from '../../trajectories/journal/plans.ts'
import { offers } from './offers.ts'
import { inTurn } from './payoffs.ts'

const observed = [1, 0].map((reward) => ({
  id: `run-${reward}`,
  reward,
  usage: { inputTokens: 1000, outputTokens: 0 },
}))

/** The rewriter's share of 40 proposals in each of 50 nights. Estimates are off by up to 3 points. */
function rewritersShare(gains, tokens = {}) {
  const all = Array.from({ length: 50 }, (_, night) => {
    const precedents = []
    while (precedents.length < 40) {
      const [source] = inTurn(['creator', 'rewriter'], { precedents, observed })
      const gain = gains[source] + 0.06 * (draw(night, precedents.length) - 0.5)
      precedents.push({ source, tokens: tokens[source], effect: { gain, tokens: 0 } })
    }
    return precedents
  }).flat()
  return all.filter(({ source }) => source === 'rewriter').length / all.length
}

test('proposals shift toward the proposer that has paid, and none is shut out', () => {
  expect(rewritersShare({ creator: 0, rewriter: 0 })).toBeCloseTo(0.5, 1)
  expect(rewritersShare({ creator: 0, rewriter: 0.03 })).toBeGreaterThan(0.7)
  expect(rewritersShare({ creator: 0.03, rewriter: 0 })).toBeLessThan(0.3)
  expect(rewritersShare({ creator: 0.05, rewriter: -0.1 })).toBeGreaterThan(0.05)
})

test('of two that pay alike, the dearer one is asked less', () => {
  const share = rewritersShare({ creator: 0.02, rewriter: 0.02 }, { creator: 25_000 })
  expect(share).toBeGreaterThan(0.7)
})

const requestAfter = (precedents) => ({
  harness: loadPreset('standard'),
  diagnosis: { passed: 10, groups: [{ symptom: 'repeat', runs: ['run-0'] }] },
  rights: { changes: CHANGES, frozen: [] },
  observed,
  precedents,
})

test('the catalogue offers first the kind of change that has paid', () => {
  const paid = { title: 'Less', plugins: { plan: false }, effect: { gain: 0.06, tokens: -0.2 } }
  expect(offers(requestAfter([]))[0].name).toBe('break-repeats')
  expect(offers(requestAfter([paid]))[0].name).toBe('drop-subagent')
})

test('the catalogue runs out, and never takes out what serves only in real work', () => {
  const all = offers(requestAfter([]))
  expect(all.map(({ removes }) => removes).join()).not.toMatch(/hooks|compaction|bash|skills/)
  expect(offers(requestAfter(all.map(({ title }) => ({ title }))))).toEqual([])
})
