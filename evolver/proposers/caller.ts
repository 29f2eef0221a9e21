/** A function of the program that called the library as the proposer. It is asked over Node's IPC channel. */
import { Duration, Effect, Either } from 'effect'
import { z } from 'zod'
import { Scheduler } from '../../evals/scheduler/scheduler.ts'
import { Patch } from '../../runtime/presets/preset.ts'
import { Workbench } from '../../runtime/workbench.ts'
import { validate } from '../../trajectories/base/input.ts'
import { Unavailable } from '../../trajectories/base/unavailable.ts'
import { readTrajectory } from '../../trajectories/log/trajectory.ts'
import { storyOf } from '../../trajectories/log/transcript.ts'
import { trajectoryPath } from '../../trajectories/store/home.ts'
import { MAX_BYTES } from './proposal-files.ts'
import { citedIn, type ProposalRequest, type Propose, type Proposed } from './proposer.ts'

const TRANSCRIPT_CHARACTERS = 50_000

const Answered = z.strictObject({
  title: z.string().trim().min(1).max(200),
  rationale: z.string().default(''),
  prediction: z.string().default(''),
  evidence: z.string().array().optional(),
  plugins: Patch,
  files: z.record(z.string(), z.string()).optional(),
})

export const NO_CALLER =
  "This campaign's proposer is a function. Call the library's evolve or resume with `propose`."

export const fromCaller: Propose<Scheduler | Workbench> = (request) =>
  Effect.gen(function* () {
    const { home } = yield* Workbench
    const scheduler = yield* Scheduler
    const { seconds } = request.allowance
    return yield* scheduler.inTime(
      Effect.timeoutTo(ask(briefOf(request, home)), {
        duration: Duration.seconds(seconds),
        onSuccess: (answer) => proposedIn(answer, request),
        onTimeout: (): Proposed => ({
          problem: `propose took more than the ${Math.ceil(seconds)} s that a proposal may take.`,
        }),
      }),
    )
  })

/** The library's `Brief`. */
const briefOf = (request: ProposalRequest, home: string): object => ({
  plugins: request.harness.plugins,
  runs: request.observed.map(({ id, task, outcome, reward, verifier }) => ({
    ...{ id, task, outcome, reward },
    transcript: storyOf(readTrajectory(trajectoryPath(home, id)), TRANSCRIPT_CHARACTERS),
    verifier: verifier?.output ?? '',
  })),
  failures: request.diagnosis.groups,
  earlier: request.precedents.map(({ title, plugins, verdict, effect, remarks }) => ({
    ...{ title, plugins, verdict, effect, remarks },
  })),
  rights: request.rights,
  room: request.room,
})

const ask = (brief: object): Effect.Effect<unknown, Unavailable> =>
  Effect.async<unknown, Unavailable>((resume) => {
    // An answer that comes too late must not pass for that to the next question.
    const id = crypto.randomUUID()
    const stop = Effect.sync(() => process.off('message', hear).off('disconnect', giveUp))
    const hear = (message: { id: string; answer?: unknown }): void => {
      if (message.id === id) resume(Effect.as(stop, message.answer))
    }
    const giveUp = (): void =>
      resume(Effect.zipRight(stop, new Unavailable({ message: NO_CALLER, isLasting: true })))
    if (!process.connected) return giveUp()
    process.on('message', hear).on('disconnect', giveUp).send?.({ id, brief })
    return Effect.asVoid(stop)
  })

function proposedIn(answer: unknown, request: ProposalRequest): Proposed | undefined {
  const answers = [answer ?? []].flat()
  if (answers.length === 0) return undefined
  if (JSON.stringify(answers).length > MAX_BYTES)
    return { problem: 'the answer of propose is over the limit of 1 MB.' }
  const usual = { evidence: citedIn(request) }
  const read = Either.try({
    try: () =>
      answers.map((it) => ({ ...usual, ...validate('the answer of propose', Answered, it) })),
    catch: (error) => (error as Error).message,
  })
  return Either.match(read, {
    onLeft: (problem): Proposed => ({ problem }),
    onRight: ([mutation, ...alternatives]) => ({ mutation, alternatives }),
  })
}
