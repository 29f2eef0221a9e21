/** Seeded simulations. */
import { expect, inject, test } from 'vitest'
import { mean } from '../statistics/index.ts'
import { many, world } from './simulation.fixture.ts'

const isLong = inject('isLong')
const SAMPLES = isLong ? 100_000 : 4000

const SMALL = { a: 5, b: 4, c: 3, d: 2, e: 0, f: 0, g: 0, h: -2, i: -5 }
const TWELVE = {
  points: { ...SMALL, large: 25, lock: 0, key: 0 },
  together: [['lock', 'key', 40]],
  tokens: { a: 1.3, e: 1.1, large: 0.6 },
  // The halves then pass about half of the tasks, where a score is at its noisiest.
  hard: 26,
}
const WORLDS = {
  mixed: TWELVE,
  floored: { ...TWELVE, essential: 'large' },
  rare: { points: { key: 0, idle: 0 }, rare: 'key', hard: 1000 },
}

const holds = (interval, truth) => !interval || (interval[0] <= truth && truth <= interval[1])
const shareOf = (runs, is) => mean(runs.map((run) => Number(is(run))))
const widthOf = (runs, intervalOf) =>
  mean(
    runs.flatMap(({ components }) => components.map(intervalOf)).map(([low, high]) => high - low),
  )
const report = (setting, figures) =>
  isLong && console.log(JSON.stringify({ ...setting, ...figures }))

/**
 * The whole preset passes about 50%, 80% and 90%. Near the ceiling, leaving one out changes few
 * results: its effects shrink, and its intervals with them.
 */
const COMPARED = [
  { hard: 72, tasks: 120, related: 4 },
  { hard: 72, tasks: 120 },
  { hard: 26, tasks: 120, related: 4 },
  { hard: 26, tasks: 120, widerBy: 0.02 },
  { hard: 0, tasks: 120, related: 4 },
  { hard: 0, tasks: 120, widerBy: 0.15 },
]

test.each(COMPARED.slice(0, isLong ? undefined : 1))(
  'halves are as narrow as one at a time, for under a third of the rollouts: %j',
  ({ hard, widerBy = 0, ...size }) => {
    const { ablate } = world({ ...TWELVE, hard })
    const figures = (terms) => {
      const runs = many(isLong ? 20 : 2, (seed) => ablate({ seed, ...size, ...terms }))
      return {
        rollouts: runs[0].rollouts,
        passRate: mean(runs.map(({ passRate }) => passRate)),
        points: widthOf(runs, ({ interval }) => interval),
        tokens: widthOf(runs, ({ tokens }) => tokens.interval),
      }
    }
    const [single, halves] = [figures({ oneAtATime: true }), figures({ trials: 2 })]
    report(size, { single, halves, ...(isLong && { oneTrial: figures({}) }) })
    expect(halves.rollouts).toBeLessThanOrEqual(single.rollouts / 3)
    expect(halves.points).toBeLessThanOrEqual(single.points * (1 + widerBy))
    expect(halves.tokens).toBeLessThanOrEqual(single.tokens)
  },
)

const SETTINGS = [
  { world: 'mixed', tasks: 60, related: 6, trials: 3, runs: 500 },
  { world: 'mixed', tasks: 10, runs: 500 },
  { world: 'rare', tasks: 120, related: 4, runs: 500 },
  { world: 'mixed', tasks: 30, runs: 500 },
  { world: 'mixed', tasks: 120, related: 4, trials: 2, runs: 200 },
  { world: 'mixed', tasks: 120, trials: 2, runs: 200 },
  { world: 'floored', tasks: 120, runs: 200 },
  { world: 'rare', tasks: 200, runs: 200 },
]

test.each(SETTINGS.slice(0, isLong ? undefined : 3))(
  'all the intervals of an ablation hold together 95 times in 100: %j',
  (setting) => {
    const { ablate, truth } = world(WORLDS[setting.world])
    const { effects, tokens, interaction } = truth(SAMPLES)
    const design = { pairs: [['key', setting.world === 'rare' ? 'idle' : 'a']] }
    const runs = many(isLong ? setting.runs : 12, (seed) => ablate({ seed, design, ...setting }))
    const known = new Map()
    const isTrue = ({ pair, interval }) => {
      if (!known.has(`${pair}`)) known.set(`${pair}`, interaction(pair))
      return holds(interval, known.get(`${pair}`))
    }
    const coverage = {
      points: shareOf(
        runs,
        ({ components, interactions: [named] }) =>
          isTrue(named) && components.every((it, index) => holds(it.interval, effects[index])),
      ),
      tokens: shareOf(runs, ({ components }) =>
        components.every((it, index) => holds(it.tokens.interval, tokens[index])),
      ),
      searched: shareOf(runs, ({ interactions }) => interactions.slice(1).every(isTrue)),
    }
    report(setting, coverage)
    const noise = 2 * Math.sqrt((0.95 * 0.05) / runs.length)
    for (const share of Object.values(coverage)) expect(share).toBeGreaterThanOrEqual(0.95 - noise)
  },
)

test('two that need each other and two that replace each other are found unasked', () => {
  const { ablate } = world({
    points: { lock: 0, key: 0, belt: 40, braces: 40, idle: 0, burden: -40 },
    together: [
      ['lock', 'key', 40],
      ['belt', 'braces', -40],
    ],
  })
  const { interactions } = ablate({ seed: 1, tasks: 500, trials: 3 })
  expect(interactions.map(({ pair, effect }) => [...pair, Math.sign(effect)])).toEqual([
    ['lock', 'key', 1],
    ['belt', 'braces', -1],
  ])
})

test('a component is told from the one that it needs, and from its rival', () => {
  const { ablate } = world({ points: { store: 0, user: 30, fast: 30, slow: 0 } })
  const adding = (name, id, ...along) => ({
    ...{ name, along, tools: [] },
    change: Object.fromEntries([[id, { use: name }], ...along.map((it) => [it, { use: it }])]),
  })
  const components = [
    adding('store', 'store'),
    adding('user', 'user', 'store'),
    adding('fast', 'loop'),
    adding('slow', 'loop'),
  ]
  const design = { mode: 'with', components, pairs: [['fast', 'slow']] }
  expect(ablate({ seed: 1, tasks: 800, design })).toMatchObject({
    components: [
      { finding: 'unclear' },
      { finding: 'helps', needs: ['store'] },
      { finding: 'helps' },
      { finding: 'unclear' },
    ],
    interactions: [{ effect: null, interval: [-2, 2] }],
  })
})

test('a component without which nothing passes is named', () => {
  expect(world(WORLDS.floored).ablate({ seed: 1, tasks: 100 }).sides.essential).toEqual(['large'])
})

test.each([0, 1])('%i tasks show nothing', (tasks) => {
  for (const it of world(TWELVE).ablate({ seed: 1, tasks }).components)
    expect(it).toMatchObject({ finding: 'unclear', interval: [-1, 1], tokens: { interval: null } })
})
