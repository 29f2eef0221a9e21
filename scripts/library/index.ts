/** The library, published as `theseus-workbench`. Each function does what the command of its name does. */
import { call } from './call.ts'
import type {
  AblateOptions,
  EvalOptions,
  EvolveOptions,
  ExportOptions,
  ResumeOptions,
  ScoreboardOptions,
} from './options.ts'
import type { Ablation, Campaign, Dataset, Evaluation, Scoreboard } from './results.ts'

export { TheseusError } from './call.ts'
export type * from './options.ts'
export type * from './proposals.ts'
export type * from './results.ts'

/** Scores presets on a suite. */
export const evaluate = (options: EvalOptions = {}): Promise<Evaluation> => call('eval', options)

/** Compares presets over the evals in a home. */
export const scoreboard = (options: ScoreboardOptions = {}): Promise<Scoreboard> =>
  call('scoreboard', options)

/** Measures what each component of a preset does. */
export const ablate = (options: AblateOptions = {}): Promise<Ablation> => call('ablate', options)

/** Runs a campaign, or another night of one. */
export const evolve = ({ continue: earlier, ...options }: EvolveOptions = {}): Promise<Campaign> =>
  call('evolve', {
    ...options,
    ...(options.propose && { proposer: 'function' }),
    ...(earlier && { continue: true, ids: earlier === true ? [] : [earlier] }),
  })

/** Goes on with an eval, an ablation or a campaign. */
export const resume = ({
  id,
  ...options
}: ResumeOptions = {}): Promise<Evaluation | Ablation | Campaign> =>
  call('resume', { ...options, ids: id ? [id] : [] })

/** Writes runs as training data. */
export const exportData = (options: ExportOptions): Promise<Dataset> => call('export', options)
