/** A generated home of campaigns, for the benchmarks of what reads one. */

import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { campaignPlanned, rolloutFinished } from '../../trajectories/journal/events.fixture.ts'
import type { EventOf } from '../../trajectories/journal/events.ts'
import { TRAJECTORY_VERSION, type TrajectoryEvent } from '../../trajectories/log/format.ts'
import { journalPath, trajectoryPath } from '../../trajectories/store/home.ts'
import { times } from './figures.ts'

const RUNS_PER_CAMPAIGN = 500
const STEPS = 16
export const EVENTS_PER_RUN = 6 * STEPS + 5

const usage = { inputTokens: 3000, cachedTokens: 2000, outputTokens: 100 }

export function writeEvents(path: string, events: object[]): void {
  const line = (event: object, index: number): string =>
    `${JSON.stringify({ ...event, time: new Date(1.8e12 + index * index).toISOString() })}\n`
  writeFileSync(path, events.map(line).join(''))
}

function stepEvents(run: number, step: number): TrajectoryEvent[] {
  const [asked, answered] = [2 * step, 2 * step + 1]
  const name = ['bash', 'read', 'edit'][(run + step) % 3]
  const toolCalls = [{ id: 'call', name, arguments: `{"path":"src/${run}/${step}.ts"}` }]
  const isError = (run + step) % 11 === 0
  const content = times(12, (line) => `line ${line} of ${(run * 7919 + step) * line}`).join('\n')
  const fresh = step === 1 ? [1] : [asked - 2, asked - 1]
  const changed = Object.fromEntries(fresh.map((ref) => [ref - 1, ref]))
  const messages = { length: asked - 1, changed }
  const cost = { usage, seconds: 1, truncated: false, replayed: false }
  return [
    { type: 'model/requested', step, messages, settings: {} },
    { type: 'value', ref: asked, value: { role: 'assistant', content: 'Next.', toolCalls } },
    { type: 'model/replied', step, message: asked, ...cost },
    { type: 'conversation/appended', message: asked },
    { type: 'value', ref: answered, value: { role: 'tool', toolCallId: 'call', content, isError } },
    { type: 'conversation/appended', message: answered },
  ]
}

/** Gives the event for its journal. */
export function writeRun(home: string, run: number, steps = STEPS): EventOf<'rollout/finished'> {
  const [id, preset, request] = [`run-${run}`, `preset-${run % 5}`, 'Mend it.']
  const task = { id: `task-${run % RUNS_PER_CAMPAIGN}`, split: 'dev', trial: 1 }
  const ending = { status: 'completed', output: 'Done.' } as const
  writeEvents(trajectoryPath(home, id), [
    { type: 'run/started', version: TRAJECTORY_VERSION, id, preset, model: 'm', request, task },
    { type: 'turn/started', request },
    { type: 'value', ref: 1, value: { role: 'user', content: request } },
    ...times(steps, (step) => stepEvents(run, step + 1)).flat(),
    { type: 'turn/ended', ...ending },
    { type: 'run/ended', ...ending },
  ] satisfies TrajectoryEvent[])
  const result = { outcome: run % 3 ? 'passed' : 'failed', steps, seconds: 9, usage } as const
  return { ...rolloutFinished(id, { ...result, task: task.id, unit: task.id }), preset }
}

export function writeHome(home: string, runs: number): void {
  for (const name of ['runs', 'journals']) mkdirSync(join(home, name), { recursive: true })
  for (let first = 0; first < runs; first += RUNS_PER_CAMPAIGN) {
    writeEvents(journalPath(home, `campaign-${first}`), [
      campaignPlanned(`campaign-${first}`),
      ...times(Math.min(RUNS_PER_CAMPAIGN, runs - first), (index) => writeRun(home, first + index)),
      ...times(8, (index) => `c${index}`).flatMap((id) => [
        { type: 'candidate/proposed', candidate: id },
        {
          type: 'candidate/judged',
          candidate: { id, title: 'A change', verdict: 'reverted', reason: 'No gain.' },
        },
      ]),
      { type: 'campaign/finished' },
    ])
  }
}
