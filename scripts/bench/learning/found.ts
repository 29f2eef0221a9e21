import type { Preset } from '../../../runtime/presets/preset.ts'
import type { MutationEffect, SealedTest } from '../../../trajectories/journal/results.ts'

/** What a search leaves. It has seen `dev` and `gate`. */
export interface Found {
  /** The record leaves out one that quotes a task. */
  champion?: Preset
  /** The gain that the search itself measured, from 0 to 1. */
  claimed: number
  tokens: number
  proposals: number
  /** Of a campaign. */
  mutations?: { title: string; isPart: boolean; effect?: MutationEffect }[]
  test?: SealedTest
}
