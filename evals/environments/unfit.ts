import { Data, Effect } from 'effect'
import { Unavailable } from '../../trajectories/base/unavailable.ts'

/** A task cannot run on this machine. It is refused with this reason, and gets no score. */
export class Unfit extends Data.TaggedError('Unfit')<{ message: string }> {}

/** Work on a task, which the task or the machine can keep from being done. */
export type TaskEffect<A, R = never> = Effect.Effect<A, Unfit | Unavailable, R>

/** Turns the failure of a step into the reason for a refusal. */
export const unfitIf =
  (step: string) =>
  <A, R>(work: Effect.Effect<A, { message: string }, R>): Effect.Effect<A, Unfit, R> =>
    Effect.mapError(work, ({ message }) => new Unfit({ message: `${step}: ${message}` }))

/** As `unfitIf`, but a machine that is out of order is no fault of the task's. */
export const unfitUnlessOutage =
  (step: string) =>
  <A, R>(work: Effect.Effect<A, { message: string }, R>): TaskEffect<A, R> =>
    Effect.mapError(work, (error) =>
      error instanceof Unavailable ? error : new Unfit({ message: `${step}: ${error.message}` }),
    )
