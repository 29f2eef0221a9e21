/** What the comparison of learners fixes before any sealed task is run. */
import { resolve } from 'node:path'
import { BadInput } from '../../../trajectories/base/input.ts'
import type { EvolveOptions } from '../../library/index.ts'

/** The folder with `mbpp.jsonl` and `sanitized-mbpp.json`. */
export const MBPP = resolve(process.env.MBPP ?? 'mbpp')
/** Finished pieces leave their results here, and unfinished ones their homes. */
export const FOLDER = resolve(process.env.LEARNING ?? '.theseus/learning')
/** Each champion is written here as a preset, to read and to run. */
export const CHAMPIONS = resolve('.theseus/champions')

/** The tasks are those that the sanitized MBPP lacks. What these sizes leave of them is `gate`. */
export const SPLITS = { test: 300, dev: 60 }

export const MODEL = 'HuggingFaceTB/SmolLM2-360M-Instruct'
export const SECOND_MODEL = 'HuggingFaceTB/SmolLM2-1.7B-Instruct'

/** Of every rollout. The clock is generous, so that no score depends on the machine. */
export const CONDITIONS = { model: MODEL, seed: 1, runSteps: 3, replyTokens: 160, runSeconds: 3600 }

export const CONCURRENCY = 16

/** For each search, with what the small proposer spends. A coding agent's own tokens are in neither. */
export const BUDGET = 360_000

/** A campaign's search also ends after so long, since its plugins take time that no token counts. */
export const SEARCH_HOURS = 1.5

/** By who proposes. An agent has no end of ideas, and its proposals cost the budget little. */
export const CAMPAIGN = {
  small: {},
  agent: { candidates: 24 },
} satisfies Record<string, EvolveOptions>

/** The best of 36 settings in `search.ts`, at about as many rollouts. */
export const GEPA = { validation: 100, minibatch: 3, parent: 'current_best' }

/** A one-shot attempt is taken to cost this much, which errs towards more attempts. */
export const SAMPLING = { temperature: 0.8, tokensPerAttempt: 140 }

/** `PROPOSER` is a `--proposer-command`. `REFLECTOR` reads GEPA's prompt, and prints the reply. */
export function agentCommand(variable: 'PROPOSER' | 'REFLECTOR'): string {
  const command = process.env[variable]
  if (command) return command
  throw new BadInput({ message: `This arm needs a coding agent. Set ${variable} to its command.` })
}

export const ownPreset = (name: string): string =>
  resolve('scripts/bench/learning/presets', `${name}.yaml`)

export const SEED = ownPreset('hand-built')

export const SEARCHES = {
  'theseus-agent': { by: 'theseus', proposer: 'agent' },
  'gepa-agent': { by: 'gepa', proposer: 'agent' },
  'theseus-small': { by: 'theseus', proposer: 'small' },
  'gepa-small': { by: 'gepa', proposer: 'small' },
} as const
