/** Takes a task through its steps: the agent works, the verifier scores, and the machine stays as it is for the next. */
import { Effect } from 'effect'
import type { Task } from '../../tasks/task.ts'
import type { EnvironmentOptions } from '../environments/origin.ts'
import { runBeforeAgent, type TaskEnvironment } from '../environments/task-environment.ts'
import { type TaskEffect, Unfit } from '../environments/unfit.ts'
import { failed, scored, type Verification } from './verification.ts'
import { verify } from './verifier.ts'

/** The agent's part of a step. It gives a verdict only where the verifier must not be asked, which ends the task. */
type Work<R> = (step: TaskEnvironment) => TaskEffect<Verification | undefined, R>

export const throughSteps = <R>(
  environment: TaskEnvironment,
  options: EnvironmentOptions,
  work: Work<R>,
): TaskEffect<Verification, R> =>
  Effect.gen(function* () {
    const { taskSteps, beforeAgent, beforeAgentFolder, ...shared } = environment.task
    if (!taskSteps) return (yield* work(environment)) ?? (yield* verify(environment, options))

    const verdicts: Verification[] = []
    for (const { minReward = 0, ...own } of taskSteps) {
      const testsFolders = [own.testsFolder, shared.testsFolder]
      const step = { ...environment, task: { ...shared, ...own }, testsFolders }
      const unready = yield* runBeforeAgent(step)
      // Only from the second step on can that be the agent's doing.
      if (unready && verdicts.length === 0) return yield* new Unfit({ message: unready })
      const cutShort = unready ? failed(unready) : yield* work(step)
      const verdict = cutShort ?? (yield* verify(step, options))
      if (verdict.outcome === 'error') return verdict
      verdicts.push(verdict)
      if (cutShort || verdict.reward < minReward) break
    }
    return together(verdicts, shared)
  })

/** As in Harbor, steps that were not reached do not count. The first that fell short says why. */
function together(verdicts: Verification[], { rewardOfSteps }: Task): Verification {
  const counted = rewardOfSteps === 'final' ? verdicts.slice(-1) : verdicts
  const reward = counted.reduce((sum, { reward }) => sum + reward, 0) / counted.length
  const telling = counted.find(({ outcome }) => outcome !== 'passed') ?? counted.at(-1)
  const tampered = verdicts.find((it) => it.tampered)?.tampered
  return { ...telling, tampered, ...scored(reward) }
}
