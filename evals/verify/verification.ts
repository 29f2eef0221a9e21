/** What a run of a verifier comes to: by its exit status or, in a graded task, by its reward. */

import { chmodSync, lstatSync, readFileSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { STATUS } from '../../runtime/sandbox/shell/bash.ts'
import type { Rollout } from '../../trajectories/journal/results.ts'
import { parseJson } from '../../trajectories/log/exchange.ts'

export const MAX_REWARD_BYTES = 2 ** 16

const Figure = z.union([z.number(), z.boolean().transform(Number)])
const Figures = z.union([z.object({ reward: Figure }), z.record(z.string(), Figure)])

/** `error` is no score: it says that the infrastructure could not tell. */
export type Verification = Pick<Rollout, 'outcome' | 'reward' | 'problem' | 'tampered' | 'verifier'>

/** Here `error` says only that the verifier gave no verdict, whosever fault that is. */
export interface RawVerification extends Verification {
  /** Whether it gave what may be full marks, in a form that cannot be read. */
  mayBeRight?: boolean
  /** The standard error of the probe. */
  probeSaid?: string
}

export const failed = (problem: string): Verification => ({ outcome: 'failed', reward: 0, problem })
export const errored = (problem: string): Verification => ({ outcome: 'error', reward: 0, problem })
const noReward = (why: string): Verification => errored(`the verifier gave no reward: ${why}`)

export const scored = (reward: number): RawVerification => ({
  outcome: reward === 1 ? 'passed' : 'failed',
  reward,
})

export const byStatus = (exitCode: number, output: string): RawVerification =>
  exitCode === STATUS.notFound && /not found|\/tests\/.*No such file/.test(output)
    ? errored('the verifier did not find a program')
    : scored(Number(exitCode === 0))

/** The verifier leaves it in /logs/verifier, as Harbor's do. */
export function byReward(folder: string): RawVerification {
  // The verifier may have locked the folder, or the file.
  chmodSync(folder, 0o700)
  for (const name of ['reward.json', 'reward.txt']) {
    if (!lstatSync(join(folder, name), { throwIfNoEntry: false })) continue
    // Out of the folder, no process that is left can swap it for a link.
    const file = join(dirname(folder), name)
    renameSync(join(folder, name), file)
    const stats = lstatSync(file)
    if (!stats.isFile() || stats.size > MAX_REWARD_BYTES)
      return noReward(`its ${name} is no small file`)
    chmodSync(file, 0o600)
    return rewardIn(name, readFileSync(file, 'utf8').trim())
  }
  return noReward('it wrote no /logs/verifier/reward.txt or reward.json')
}

/** Harbor keeps several figures apart. Unless one is called `reward`, they give a score only where they agree. */
function rewardIn(name: string, text: string): RawVerification {
  const written = name === 'reward.json' ? parseJson(text) : { reward: Number(text || Number.NaN) }
  const figures = Figures.safeParse(written).data ?? {}
  const [reward = Number.NaN, ...others] = new Set(Object.values(figures))
  if (others.length > 0) {
    const keys = Object.keys(figures).join(', ').slice(0, 200)
    const why = `its ${name} has several figures (${keys}); call the score "reward"`
    return { ...noReward(why), mayBeRight: true }
  }
  if (reward >= 0 && reward <= 1) return scored(reward)
  const why = `its ${name} holds no number from 0 to 1: "${text.slice(0, 80)}"`
  return { ...noReward(why), mayBeRight: reward > 1 }
}
