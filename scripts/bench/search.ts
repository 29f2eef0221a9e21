/** The true gain that a campaign and GEPA each collect from a pool of small mutations, for the same rollouts. */
import { mean } from '../../evals/statistics/index.ts'
import { rounded, times } from './figures.ts'
import { bestSetting, gepaOn } from './search/gepa.ts'
import { type Found, gainsOf, type Pool, poolOf } from './search/pool.ts'
import { campaignOn } from './search/theseus.ts'

/** The settings of both searches are chosen on the pools of these seeds, and scored on later ones. */
const TUNING = 100
const WORLDS = [
  { mutations: 20, rollouts: 1000, isHarsh: false, runs: 100 },
  { mutations: 40, rollouts: 3000, isHarsh: false, runs: 100 },
  { mutations: 40, rollouts: 3000, isHarsh: true, runs: 200 },
]

function figuresOf(pools: Pool[], found: Found[]): Record<string, number> {
  const gains = gainsOf(pools, found)
  const gain = mean(gains)
  return {
    gain: rounded(gain),
    '±': rounded(
      1.96 * Math.sqrt(mean(gains.map((each) => (each - gain) ** 2)) / (gains.length - 1)),
    ),
    parts: rounded(mean(found.map(({ parts }) => parts.length))),
    rollouts: Math.round(mean(found.map(({ rollouts }) => rollouts))),
  }
}

for (const { mutations, rollouts, isHarsh, runs } of WORLDS) {
  const all = times(TUNING + runs, (seed) => poolOf(seed, mutations, isHarsh))
  const pools = all.slice(TUNING)
  const campaigns = []
  for (const [nth, pool] of pools.entries())
    campaigns.push(await campaignOn(pool, rollouts, `pool ${TUNING + nth}`))
  const setting = bestSetting(all.slice(0, TUNING), rollouts)
  const [found = []] = gepaOn(pools, rollouts, [setting])

  console.log(`${mutations} mutations${isHarsh ? ', harsh' : ''}, ${rollouts} rollouts`)
  const confirmed = mean(campaigns.map(({ isConfirmed }) => Number(isConfirmed)))
  console.table({
    Theseus: { ...figuresOf(pools, campaigns), confirmed },
    GEPA: figuresOf(pools, found),
  })
  console.log(`GEPA's best setting: ${JSON.stringify(setting)}\n`)
}
