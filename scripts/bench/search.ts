/** The true gain that a campaign and GEPA each collect from a pool of small mutations, for the same rollouts. */
import { mean } from '../../evals/statistics/index.ts'
import { rounded, times } from './figures.ts'
import { bestOfGepa } from './search/gepa.ts'
import { type Found, type Pool, poolOf, trueGain } from './search/pool.ts'
import { campaignOn } from './search/theseus.ts'

const CAMPAIGNS = Number(process.env.CAMPAIGNS ?? 100)
const WORLDS = [
  { mutations: 20, rollouts: 1000, isHarsh: false },
  { mutations: 40, rollouts: 3000, isHarsh: false },
  { mutations: 40, rollouts: 3000, isHarsh: true },
]

function figuresOf(pools: Pool[], found: Found[]): Record<string, number> {
  const gains = found.map(({ parts }, nth) => trueGain(pools[nth] as Pool, parts))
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

for (const { mutations, rollouts, isHarsh } of WORLDS) {
  const pools = times(CAMPAIGNS, (seed) => poolOf(seed, mutations, isHarsh))
  const campaigns = []
  for (const [nth, pool] of pools.entries())
    campaigns.push(await campaignOn(pool, rollouts, `pool ${nth}`))
  const { setting, found } = bestOfGepa(pools, rollouts)

  console.log(`${mutations} mutations${isHarsh ? ', harsh' : ''}, ${rollouts} rollouts`)
  const confirmed = mean(campaigns.map(({ isConfirmed }) => Number(isConfirmed)))
  console.table({
    Theseus: { ...figuresOf(pools, campaigns), confirmed },
    GEPA: figuresOf(pools, found),
  })
  console.log(`GEPA's best setting: ${JSON.stringify(setting)}\n`)
}
