/** What the comparison of learners fixes before any task of `test` is run. */
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import type { EvolveOptions } from '../../library/index.ts'

export const SUITE = resolve(process.env.MBPP ?? 'sanitized-mbpp.json')
/** Finished pieces leave their results here, and unfinished ones their homes. */
export const FOLDER = resolve(process.env.LEARNING ?? join(tmpdir(), 'theseus-learning'))

export const MODEL = 'HuggingFaceTB/SmolLM2-360M-Instruct'
export const SECOND_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct'

/** Of every rollout. The clock is generous, so that no score depends on the machine. */
export const CONDITIONS = { model: MODEL, seed: 1, runSteps: 3, replyTokens: 160, runSeconds: 600 }

/** For each search, with what its proposer spends. */
export const BUDGET = 200_000

/** Champions are scored like every other preset, so a campaign's own test is as small as can be. */
export const CAMPAIGN = {
  maxTokens: BUDGET,
  devTasks: 40,
  testTasks: 1,
} satisfies EvolveOptions

/** GEPA runs each prompt that it accepts on all of these. With the whole gate, it could afford two. */
export const GEPA_VALIDATION = 50

export const SAMPLING_TEMPERATURE = 0.8

export const ownPreset = (name: string): string =>
  resolve('scripts/bench/learning/presets', `${name}.yaml`)

export const FIXED = {
  minimal: 'minimal',
  standard: 'standard',
  'one-shot': ownPreset('one-shot'),
  'hand-built': ownPreset('hand-built'),
}

export const SEARCHES = {
  catalogue: { by: 'catalogue', from: 'minimal' },
  creator: { by: 'creator', from: 'minimal' },
  gepa: { by: 'gepa', from: 'minimal' },
  'creator-from-hand-built': { by: 'creator', from: 'hand-built' },
  'gepa-from-hand-built': { by: 'gepa', from: 'hand-built' },
} as const
