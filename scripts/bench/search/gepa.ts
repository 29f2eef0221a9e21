/** The real GEPA package on the same pools, with the settings that suit it best there. */
import { execFileSync } from 'node:child_process'
import { mean } from '../../../evals/statistics/index.ts'
import { installed, peer } from '../files.ts'
import { type Found, OVERLAP, type Pool, SEARCH_TASKS, trueGain } from './pool.ts'

const SETTINGS = [30, 100, 200].flatMap((validation) =>
  [3, 10, 30].flatMap((minibatch) =>
    ['pareto', 'current_best'].flatMap((parent) =>
      [true, false].map((merge) => ({ validation, minibatch, parent, merge })),
    ),
  ),
)
type Setting = (typeof SETTINGS)[number]

/** Every setting is tried on so many pools, and so many of them then on all. */
const FIRST = { pools: 12, settings: 6 }

/** The best is chosen on the pools that it is scored on, which flatters it. */
export function bestOfGepa(pools: Pool[], rollouts: number): { setting: Setting; found: Found[] } {
  const ranked = (settings: Setting[], pools: Pool[]): ReturnType<typeof bestOfGepa>[] => {
    const job = { settings, pools, rollouts, tasks: SEARCH_TASKS, overlap: OVERLAP }
    const options = { input: JSON.stringify(job), encoding: 'utf8', maxBuffer: Infinity } as const
    const all: Found[][] = JSON.parse(
      execFileSync(installed('python'), [peer('gepa_search.py')], options),
    )
    const gainOf = (found: Found[]): number =>
      mean(found.map(({ parts }, nth) => trueGain(pools[nth] as Pool, parts)))
    return all
      .map((found, nth) => ({ setting: settings[nth] as Setting, found, gain: gainOf(found) }))
      .sort((a, b) => b.gain - a.gain)
  }
  const leaders = ranked(SETTINGS, pools.slice(0, FIRST.pools)).slice(0, FIRST.settings)
  const [best] = ranked(
    leaders.map(({ setting }) => setting),
    pools,
  )
  return best as ReturnType<typeof bestOfGepa>
}
