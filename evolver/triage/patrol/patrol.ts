/** A patrol: read the runs one at a time, and hold what went wrong in each against the library. */

import { Effect } from 'effect'
import { z } from 'zod'
import { BadInput, reading } from '../../../trajectories/base/input.ts'
import type { Scored } from '../../../trajectories/journal/summary.ts'
import { readRecordedRun } from '../../../trajectories/log/recorded-run.ts'
import { trajectoryOf } from '../../../trajectories/log/trajectory.ts'
import { errorRows } from '../../../trajectories/sql/run-rows.ts'
import {
  isCampaign,
  journalPath,
  runIds,
  trajectoryPath,
  workOf,
} from '../../../trajectories/store/home.ts'
import { wholeId } from '../../../trajectories/store/ids.ts'
import { type Place, RunIndex } from '../../../trajectories/store/run-index.ts'
import { incidentsOf, type VerifierResult } from './incidents.ts'
import type { Pattern } from './library.ts'
import { type Finding, IncidentCounter, type Round } from './tally.ts'

export interface Scope {
  /** Of evals, campaigns or runs. None stands for all. */
  ids: string[]
  heldOut: boolean
}

export interface Patrol {
  runs: number
  /** Of those, how many showed anything. */
  troubled: number
  patterns: Finding[]
  unmatched: Finding[]
  rounds: Round[]
  leftOut: { heldOut: number; sealed: number }
  problems: { file: string; problem: string }[]
}

const Entries = z.record(z.string(), z.object({ use: z.string(), source: z.string().optional() }))

export const patrolRuns = (
  home: string,
  scope: Scope,
  library: Pattern[],
  onRun: (done: number, all: number) => void,
): Effect.Effect<Patrol, BadInput> =>
  Effect.gen(function* () {
    const { runsToRead, leftOut, problems } = yield* listRuns(home, scope)
    const tally = new IncidentCounter(library)
    let [runs, troubled] = [0, 0]
    for (const listed of runsToRead) {
      const seen = inspect(trajectoryPath(home, listed.id), listed.rollout, problems)
      if (!seen) continue
      yield* reading(() => tally.add({ ...listed, ...seen }))
      if (seen.incidents.length > 0) troubled++
      onRun(++runs, runsToRead.length)
    }
    const { findings, rounds } = tally
    const patterns = findings.filter(({ proposal }) => !proposal)
    const unmatched = findings.filter(({ proposal }) => proposal)
    return { runs, troubled, leftOut, patterns, unmatched, rounds, problems }
  })

/** The runs that it may read, from the oldest to the latest. */
const listRuns = Effect.fnUntraced(function* (home: string, { ids: given, heldOut }: Scope) {
  const [runs, runIndex] = [runIds(home), new RunIndex(home)]
  const known = [...runs, ...runIndex.summaries.map(({ id }) => id)]
  const ids = yield* reading(() => given.map((id) => wholeId(id, known)))
  const unknown = ids.find((id) => !known.includes(id))
  if (unknown)
    return yield* new BadInput({
      message: `There is no eval, campaign or run "${unknown}" in ${home}. Check the id, and --home.`,
    })

  const problems = runIndex.summaries.flatMap(({ id, damage }) =>
    damage ? [{ file: journalPath(home, id), problem: damage }] : [],
  )
  const leftOut = { heldOut: 0, sealed: 0 }
  const runsToRead = []
  for (const id of runs) {
    // As an effect, so that a scheduler can let other work in between.
    const place = yield* Effect.sync(() => runIndex.place(id))
    const { summary, rollout, split, isSealed, ancestry } = place
    if (
      ids.length > 0 &&
      !ids.some((given) => [id, summary?.id, summary && workOf(summary.id)].includes(given))
    )
      continue
    if (isSealed) leftOut.sealed++
    else if ((split === 'test' || split === 'gate') && !heldOut) leftOut.heldOut++
    else runsToRead.push({ id, at: ancestry[0]?.at || 0, round: roundOf(place), rollout })
  }
  return { runsToRead: runsToRead.sort((a, b) => a.at - b.at), leftOut, problems }
})

function roundOf({ summary, incumbent, ancestry: [header] }: Place): string {
  if (summary) return isCampaign(summary.id) ? `${summary.id} ${incumbent}` : summary.id
  return header?.at ? new Date(header.at).toISOString().slice(0, 10) : 'undated'
}

function inspect(file: string, rollout: Scored | undefined, problems: Patrol['problems']) {
  const log = readRecordedRun(file)
  const problem = log ? log.damage : 'it has no readable run/started'
  if (problem) problems.push({ file, problem })
  if (!log) return undefined

  const run = trajectoryOf(log)
  const verdict = rollout ? verdictOn(rollout) : verdictFrom(log.header.origin?.reward)
  return {
    plugins: Entries.safeParse(run.atEnd.plugins).data,
    incidents: incidentsOf(run, errorRows(log), verdict),
  }
}

function verdictOn({ outcome, problem, tampered, output, failures }: Scored): VerifierResult {
  const isTheRuns = problem === output || failures.length > 0
  return { outcome, tampered, problem: isTheRuns ? undefined : problem }
}

/** An imported run may bring its reward along. */
const verdictFrom = (reward?: number): VerifierResult | undefined =>
  reward === undefined ? undefined : { outcome: reward >= 1 ? 'passed' : 'failed' }
