/** How often a campaign confirms a champion: where nothing has any effect, and where one mutation has. */
import { mean } from '../../evals/statistics/index.ts'
import {
  byHeart,
  type Planted,
  planted,
  ROLLOUT_TOKENS,
} from '../../evolver/campaign/dice.fixture.ts'
import type { Question } from '../../evolver/campaign/looks.ts'
import { type Setting, simulate } from '../../evolver/campaign/simulation.fixture.ts'
import { rounded } from './figures.ts'

type Propose = Parameters<typeof simulate>[2]
type Scenario = [
  name: string,
  runs: number,
  setting: Setting & { campaigns?: number },
  propose: Propose,
]

const always =
  (effect: Partial<Planted>): Propose =>
  (request) =>
    planted(request, effect)

/** `rollouts` are for all of a night, its sealed test too. */
const night = (candidates: number, rollouts: number, test: number): Setting => ({
  ...{ dev: 20, gate: 20, test, candidates },
  budget: { tokens: rollouts * ROLLOUT_TOKENS },
})

const SCENARIOS: Scenario[] = [
  ['no effect', 1000, night(8, 500, 100), always({})],
  ['ten nights', 1000, { ...night(1, 150, 30), gate: 0, nights: 10 }, always({ skew: 1 })],
  ['related tasks', 1000, { ...night(1, 300, 100), gate: 0, related: 5 }, byHeart],
  ['dev by heart', 1000, { ...night(2, 250, 40), gate: 0 }, byHeart],
  ['dev by heart, ten campaigns', 200, { ...night(1, 250, 40), gate: 0, campaigns: 10 }, byHeart],
  ['+20', 500, { candidates: 1 }, always({ gain: 0.2 })],
  ['+10', 100, { candidates: 1 }, always({ gain: 0.1 })],
  ['+8, rare', 100, { candidates: 1 }, always({ gain: 0.08, fires: 0.2 })],
  ['+20, 60 tasks', 100, { candidates: 1, dev: 15, gate: 5, test: 40 }, always({ gain: 0.2 })],
]

for (const [name, runs, { campaigns = 1, ...setting }, propose] of SCENARIOS) {
  if (process.env.ONLY && !new RegExp(process.env.ONLY).test(name)) continue
  const homes = []
  for (let nth = 0; nth < runs; nth++) {
    const home = { looks: [] as Question[], isConfirmed: false, paid: 0 }
    for (let again = 0; again < campaigns; again++) {
      const { record, paid } = await simulate(
        { ...setting, looks: home.looks },
        `${name} ${nth} ${again}`,
        propose,
      )
      home.isConfirmed ||= record.kept.length > 0
      home.paid += paid
    }
    homes.push(home)
  }
  console.log(name, {
    runs,
    confirmed: rounded(mean(homes.map(({ isConfirmed }) => Number(isConfirmed)))),
    looks: rounded(mean(homes.map(({ looks }) => looks.length))),
    rollouts: Math.round(mean(homes.map(({ paid }) => paid))),
  })
}
