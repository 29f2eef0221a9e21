/** The real GEPA package on the same pools, with the settings that suit it best there. */
import { execFileSync } from 'node:child_process'
import { mean } from '../../../evals/statistics/index.ts'
import { installed, peer } from '../files.ts'
import { type Found, gainsOf, OVERLAP, type Pool, SEARCH_TASKS } from './pool.ts'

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

export function gepaOn(pools: Pool[], rollouts: number, settings: Setting[]): Found[][] {
  const job = { settings, pools, rollouts, tasks: SEARCH_TASKS, overlap: OVERLAP }
  const options = { input: JSON.stringify(job), encoding: 'utf8', maxBuffer: Infinity } as const
  return JSON.parse(execFileSync(installed('python'), [peer('gepa_search.py')], options))
}

export function bestSetting(pools: Pool[], rollouts: number): Setting {
  const ranked = (settings: Setting[], pools: Pool[]): Setting[] =>
    gepaOn(pools, rollouts, settings)
      .map((found, nth) => ({
        setting: settings[nth] as Setting,
        gain: mean(gainsOf(pools, found)),
      }))
      .sort((a, b) => b.gain - a.gain)
      .map(({ setting }) => setting)
  const leaders = ranked(SETTINGS, pools.slice(0, FIRST.pools)).slice(0, FIRST.settings)
  return ranked(leaders, pools)[0] as Setting
}
