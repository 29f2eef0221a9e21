/** `npm run bench confirming` takes these rates at full size. */
import { expect, test } from 'vitest'
import { mean } from '../../evals/statistics/index.ts'
import { byHeart, planted, ROLLOUT_TOKENS } from './dice.fixture.ts'
import { simulate } from './simulation.fixture.ts'

const NIGHT = {
  dev: 20,
  gate: 0,
  test: 40,
  candidates: 1,
  budget: { tokens: 250 * ROLLOUT_TOKENS },
}

async function repeated(times, setting, propose) {
  const all = []
  for (let nth = 0; nth < times; nth++) all.push(await simulate(setting, `run ${nth}`, propose))
  return all
}

test.each([1, 5])(
  'what only knows dev by heart gets its look, and is seldom confirmed: groups of %i',
  async (related) => {
    const all = await repeated(20, { ...NIGHT, related }, byHeart)
    expect(all.filter(({ record }) => record.night.look).length).toBeGreaterThan(10)
    expect(all.filter(({ record }) => record.kept.length > 0).length).toBeLessThanOrEqual(2)
  },
)

test('campaigns that are repeated in one home share the one chance of an error', async () => {
  const all = await repeated(4, { ...NIGHT, looks: [] }, (it) => planted(it, { gain: 0.45 }))
  expect(all.map(({ record }) => record.night.look.alpha)).toEqual(
    [0.03, 0.01, 0.01 / 3, 0.005 / 3].map((alpha) => expect.closeTo(alpha, 6)),
  )
})

test('a gain of 20 points is confirmed, for a few hundred rollouts', async () => {
  const all = await repeated(10, { candidates: 1 }, (it) => planted(it, { gain: 0.2 }))
  expect(all.filter(({ record }) => record.kept.length > 0).length).toBeGreaterThanOrEqual(9)
  expect(mean(all.map(({ paid }) => paid))).toBeLessThan(300)
})
