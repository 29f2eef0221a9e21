import { Data } from 'effect'

/** Why a commit gives no task, in the order in which it is found out. */
export const REASONS = {
  merge: 'a merge, or the first commit',
  'no-tests': 'changes no test',
  'no-source': 'changes no source',
  'too-large': 'changes too much for one task',
  'no-instruction': 'has no message that can serve as an instruction',
  'cannot-run': 'its environment cannot be built, or runs no test',
  'too-slow': 'its tests run out of time',
  'nothing-fixed': 'no test fails before it and passes after it',
  flaky: 'only flaky tests fail before it and pass after it',
} as const

export type Reason = keyof typeof REASONS

export class Drop extends Data.TaggedError('Drop')<{ reason: Reason; detail?: string }> {}
