/** An episode is a run with its subagents, and what was found out about it. */
import { basename } from 'node:path'
import type { Interval } from '../../evals/statistics/index.ts'
import type { LoggedEvent } from '../../trajectories/log/recorded-run.ts'
import type { Finding } from './findings.ts'

export const KINDS = ['rollouts', 'creator'] as const
export type Kind = (typeof KINDS)[number]

/** Why a run can be missing from an export. It counts under the first reason that is found. */
export const EXCLUSIONS = {
  sealed: 'on the sealed test of a campaign whose night is unfinished',
  heldOut: 'on a gate or test task (see --held-out)',
  tampered: 'flagged for tampering',
  error: 'ended in an error, or did not finish',
  noModel:
    'proposed by a command, a person, a rule or the library, so that there is no reply to train on',
  unscored: 'a run on a task, or of a campaign, with no outcome in a journal',
  unverified: 'judged by no verifier, campaign or person (see --unverified)',
  damaged: 'its log is missing, cut short or corrupt',
  canary: 'holds or quotes a canary-marked task',
  replayed: 'every reply was replayed from another run',
  failed: 'failed, harmful, broken or declined, and SFT takes only successes',
  undecided: 'with no clear effect, and so neither a success nor a failure',
  duplicate: 'its replies are all in other rows, or are empty, cut short or malformed',
  unpaired:
    'no partner is left with a clearly different result on the same prompt, or incumbent and diagnosis',
} as const

export type Exclusion = keyof typeof EXCLUSIONS

/** It holds none of the run's text, so that an export can list them all. */
export interface Episode {
  run: string
  /** The eval or campaign that it is part of. */
  journal?: string
  suite?: string
  /** What must not lie on both sides of a split by task. */
  unit: string
  /** Only episodes with the same value are compared: one task, or one diagnosis, incumbent and champion. */
  contest: string
  /** A rollout's outcome, a campaign's verdict, or a person's `adopted` or `declined`. */
  verdict?: string
  /** Of a campaign's proposal: what was measured. It takes the verdict's place as the label. */
  finding?: Finding
  /** The interval of its mutation's gain, with tokens priced in. */
  worth?: Interval
  /** Whether a verifier, campaign or person of this home judged it. */
  verified: boolean
  isHeldOut?: boolean
  /** Of a proposal: a digest of what it changes. */
  patch?: string
  /** Of one of the rewriter's alternatives, which share a run: the text that it sets. */
  text?: string
  /** Why no option brings it into an export. */
  barred?: Exclusion
  /** What else the sidecar says of it. */
  facts: { reward?: number } & Record<string, unknown>
}

const SUCCESSES = ['passed', 'helpful', 'adopted']
const FAILURES = ['failed', 'harmful', 'broken', 'declined']

export const outcomeOf = ({ finding, verdict }: Episode): string | undefined => finding ?? verdict

export function labelOf(episode: Episode): boolean | undefined {
  const outcome = outcomeOf(episode) ?? ''
  if (SUCCESSES.includes(outcome)) return true
  return FAILURES.includes(outcome) ? false : undefined
}

/** What a person said of Creator's work. */
type Feedback = LoggedEvent<'approval/decided' | 'draft/reviewed'>

/** A review does not say whose it is, but the approval just before it does. A policy's is no feedback. */
export function feedbackIn(events: LoggedEvent[]): Feedback[] {
  let isReviewedByPerson = false
  return events.flatMap((event): Feedback[] => {
    if (event.type === 'draft/reviewed') return isReviewedByPerson ? [event] : []
    if (event.type !== 'approval/decided') return []
    if (event.needs.adopt) isReviewedByPerson = event.by === 'person'
    return event.by === 'person' ? [event] : []
  })
}

/** The last review decides. */
export function reviewedAs(feedback: Feedback[]): 'adopted' | 'declined' | undefined {
  const review = feedback.findLast(({ type }) => type === 'draft/reviewed')
  return review && (review.allowed ? 'adopted' : 'declined')
}

/** A model or a suite can be named by a path, which is nobody else's business. */
export const withoutFolder = (name: string): string => (/^[./~]/.test(name) ? basename(name) : name)
