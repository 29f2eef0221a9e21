/** What an eval or a campaign finds on its way, as its journal holds it. */
import { z } from 'zod'
import { Usage } from '../log/exchange.ts'
import { RunEnding } from '../log/format.ts'
import { Preset } from '../log/preset.ts'
import { Cost } from './budget.ts'
import { Mutation, Split } from './plans.ts'

const [text, number] = [z.string(), z.number()]
const Interval = z.tuple([number, number])
/** The ids of the candidates that a preset has beside the champion's. */
export const Parts = text.array()
export type Parts = z.infer<typeof Parts>

/** The figures include the run's subagents. Dollars are null when the price is unknown. */
const FinishedRun = RunEnding.extend({
  id: text,
  steps: number,
  /** Of every reply: kept, discarded or replayed. */
  usage: Usage,
  /** The tokens of the replies that were paid for, and of those that came from a recording. */
  billedTokens: number,
  replayedTokens: number,
  /** The bill, and what the replies that the harness got would have cost with none replayed. */
  usd: number.nullable(),
  cost: number.nullable(),
  seconds: number,
  /** The plugins that failed on the way. */
  failures: z.object({ id: text, reason: text }).array(),
  /** The names of the tools that it called. */
  tools: text.array(),
})
export type FinishedRun = z.infer<typeof FinishedRun>

/** Presets are compared by its `usage`, so that leaves out the replies that were discarded. */
export const Rollout = FinishedRun.extend({
  task: text,
  taskHash: text,
  unit: text,
  split: Split,
  trial: z.int(),
  outcome: z.enum(['passed', 'failed', 'error']),
  /** From 0 to 1. Only 1 passes. */
  reward: number,
  /** Why it is an error, or a failure that `verify` did not decide. */
  problem: text.optional(),
  /** What the agent did to get at the tests, if it was seen to. */
  tampered: text.optional(),
  /** Absent when `verify` did not run. */
  verifier: z.object({ exitCode: number, output: text }).optional(),
})
export type Rollout = z.infer<typeof Rollout>

/** What a campaign makes a rollout for. */
export const Stage = z.enum([
  'observe',
  /** A proposer's own try. */
  'draft',
  'screen',
  /** A further pair on a pinned task. */
  'repeat',
  'weigh',
  /** Of the challenger as a whole, before the sealed test. */
  'check',
  'seal',
  'control',
])
export type Stage = z.infer<typeof Stage>

/** An unknown price counts as 0. */
const Expected = Cost.required().extend({ usd: number })

export const Forecast = z.object({
  /** The mean of the pilot's rollouts. */
  rollout: Expected,
  /** The most that the night may take. The proposer's own spend is part of it only under a budget. */
  campaign: Expected,
  /** The candidates that it may propose, and how many of them it can weigh well. */
  planned: number,
  affordable: number,
  power: z
    .object({
      pairs: number,
      /** The total gain that it may find, if the mutations are like those of published ablations. */
      findable: number,
      /** The smallest total gain that the sealed test confirms four times in five. Null if none. */
      confirmable: number.nullable(),
    })
    .optional(),
})
export type Forecast = z.infer<typeof Forecast>

const FailureGroup = z.object({
  symptom: text,
  description: text,
  component: z.enum(['loop', 'prompt', 'tools', 'context']),
  runs: text.array(),
})
export type FailureGroup = z.infer<typeof FailureGroup>

export const Diagnosis = z.object({
  observed: number,
  passed: number,
  failed: number,
  /** Whether the failed runs showed the model no tool, as under a loop that asks for a script. */
  hasNoTools: z.boolean().optional(),
  /** The largest first. A run can be in several. */
  groups: FailureGroup.array(),
})
export type Diagnosis = z.infer<typeof Diagnosis>

/** Who made a proposal. The chooser counts as Creator, and `user` is a person, a command or a function. */
export const Source = z.enum(['creator', 'rewriter', 'catalogue', 'library', 'user'])
export type Source = z.infer<typeof Source>

export const Proposal = z.object({
  source: Source.optional(),
  /** The last one that was made, sound or not. */
  mutation: Mutation.optional(),
  /** Why there is none. */
  problem: text.optional(),
  /** What Creator wrote down for its later proposals. */
  lessons: text.array().optional(),
  /** The proposer's own run, if Theseus made it. Of several alternatives, the first has it. */
  run: FinishedRun.extend({ keptUsage: Usage.optional() }).optional(),
  /** The time that it took to make. */
  seconds: number.optional(),
})
export type Proposal = z.infer<typeof Proposal>

const tally = { wins: number, losses: number }
const Mended = z.object({ failures: number, mended: number })

export const Screening = z.object({
  ...tally,
  units: z.int(),
  /** The mean difference in score, and the relative change in tokens. */
  gain: number,
  tokens: number,
  /** The units on which it changed a request or a result. */
  fired: number,
  /** The tasks that the incumbent solved, and it did not. */
  regressions: text.array(),
  /** How it broke down, if that ended the screen. */
  breakdown: text.optional(),
  /** What became of the incumbent's failures: of those that the mutation cites, and of the others. */
  prediction: z.object({ cited: Mended, others: Mended }),
})
export type Screening = z.infer<typeof Screening>

/** Two rollouts of one task, each with its own parts. */
export const PairDraw = z.object({
  task: text,
  trial: z.int(),
  sides: z.tuple([Parts, Parts]),
  /** The chance that the sides part ways, as the screens had it. */
  reach: number,
})
export type PairDraw = z.infer<typeof PairDraw>

/** With 95% intervals. It comes from the pairs that the search goes by, and so is no claim. */
export const Estimate = z.object({
  /** In score: 0.05 is five points. */
  gain: number,
  interval: Interval,
  /** In tokens: -0.25 is a quarter less. */
  tokens: number,
  tokensInterval: Interval,
})
export type Estimate = z.infer<typeof Estimate>

/** `pairs` had the mutation on one side only, and that side won or lost so many of them. */
export const MutationEffect = Estimate.extend({ pairs: number, ...tally })
export type MutationEffect = z.infer<typeof MutationEffect>

/** The parts with the best expected gain for their tokens, beside the champion. */
export const Stack = z.object({ parts: Parts, estimate: Estimate })
export type Stack = z.infer<typeof Stack>

/** A `saving` is cheaper, or has less in it, and is no worse. */
const Claim = z.enum(['gain', 'saving'])
export type Claim = z.infer<typeof Claim>

export const Challenger = Stack.extend({
  preset: Preset,
  claim: Claim,
  /** That the sealed test would confirm it, within the budget. */
  chance: number,
  /** Why the sealed tasks are not to be opened for it, if so. */
  heldBack: z.enum(['unlikely', 'budget', 'tested']).optional(),
})
export type Challenger = z.infer<typeof Challenger>

/** Parts that never share a side. One part alone no longer fits the champion. */
export const Clash = z.object({ parts: Parts, reason: text })
export type Clash = z.infer<typeof Clash>

/** One opening of the sealed tasks. `number` counts those in the home that answer the same question. */
export const Look = z.object({
  number,
  /** Its share of the chance of a false confirmation. */
  alpha: number,
  tasks: number,
  trials: number,
})
export type Look = z.infer<typeof Look>

/** A person's word on whether a candidate may be tried, or kept. */
export const Review = z.object({
  question: z.enum(['try', 'keep']),
  approved: z.boolean(),
  comment: text.optional(),
})
export type Review = z.infer<typeof Review>

const Verdict = z.enum(['kept', 'provisional', 'reverted', 'inconclusive', 'invalid'])
export type Verdict = z.infer<typeof Verdict>

export const Judgement = z.object({
  verdict: Verdict,
  reason: text,
  /** By the budget. */
  isCutShort: z.literal(true).optional(),
})
export type Judgement = z.infer<typeof Judgement>

export const Judged = z.object({
  id: text,
  title: text,
  ...Judgement.shape,
  /** Of one that was tried: what it changes in the incumbent, and its commit in the lineage. */
  diff: text.optional(),
  commit: text.optional(),
})
export type Judged = z.infer<typeof Judged>

/** Why the search ended. */
export const Ending = z.enum([
  'budget',
  'tasks',
  'candidates',
  'no-failures',
  'no-ideas',
  'bad-proposals',
  'diagnosed',
])
export type Ending = z.infer<typeof Ending>

const Score = z.object({
  passed: number,
  failed: number,
  errors: number,
  /** The mean over units, errors left out. Null when there are only errors. */
  passRate: number.nullable(),
  interval: Interval,
  /** Likewise, with partial credit. */
  meanReward: number.nullable(),
  rewardInterval: Interval,
})

/** The challenger's score minus another's. Null if no task has a score. */
const Lead = z.object({ difference: number.nullable(), interval: Interval })
export type Lead = z.infer<typeof Lead>

/** The old champion with the challenger's tokens for repeated attempts, of which the best one counts. */
const Control = z.object({ attempts: number, score: Score, ...Lead.shape })
export type Control = z.infer<typeof Control>

export const SealedTest = z.object({
  /** Those with a score on both sides, of those that were planned. */
  tasks: number,
  planned: number,
  trials: number,
  /** The champion before the test, which at first is the seed, and the challenger. */
  seed: Score,
  champion: Score,
  ...Lead.shape,
  /** The gain is no less than this, but for the look's chance of an error. */
  atLeast: number,
  confirmed: z.boolean(),
  /** The challenger's tokens beside the other's: -0.25 is a quarter less. */
  tokens: number,
  /** Null if the budget ran out first. */
  control: Control.nullable(),
})
export type SealedTest = z.infer<typeof SealedTest>

/** A kept mutation that the user took out of the champion, and what that left. */
export const Reversal = z.object({ candidate: text, preset: Preset, commit: text })
export type Reversal = z.infer<typeof Reversal>
