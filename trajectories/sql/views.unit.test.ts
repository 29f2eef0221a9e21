import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { folderWith } from '../../scripts/fixtures/command.fixture.ts'
import { packageFile } from '../base/package-files.ts'
import {
  campaignPlanned,
  effectOf,
  NIGHT_ENDED,
  rolloutFinished,
  USAGE,
} from '../journal/events.fixture.ts'
import { finishedRun, rowsOf, startJournal, startRun } from './home.fixture.ts'
import { REPORTS } from './reports.ts'
import { columnsOf, shownType, VIEW_NAMES, VIEWS } from './views.ts'

test('the docs give every view, column and report as it is declared', () => {
  const docs = readFileSync(packageFile('docs/query.md'), 'utf8')
  for (const view of VIEW_NAMES) {
    const rows = columnsOf(view).map(
      ([name, [type, about]]) => `| \`${name}\` | ${shownType(type)} | ${about} |\n`,
    )
    const head = '| column | type | holds |\n| --- | --- | --- |'
    expect(docs).toContain(`### ${view}\n\n${VIEWS[view].about}.\n\n${head}\n${rows.join('')}\n`)
  }
  for (const [name, { about }] of Object.entries(REPORTS))
    expect(docs).toContain(`| \`${name}\` | ${about} |`)
})

test('the views have their declared columns, in an empty home and in a used one', async () => {
  const home = folderWith()
  const sql = 'SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal'
  const declared = VIEW_NAMES.flatMap((view) =>
    columnsOf(view).map(([name, [type]]) => [view, name, shownType(type)]),
  )
  expect((await rowsOf(home, sql)).sort()).toEqual(declared.sort())
  finishedRun(home, 'a')
  expect((await rowsOf(home, sql)).sort()).toEqual(declared)
})

test('calls that share an id get their own results and times, and replays cost nothing', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse('2020-01-01T00:00:00Z') })
  onTestFinished(() => vi.useRealTimers())
  const home = folderWith()
  const run = startRun(home, 'a')
  const call = (name) => ({ id: 'x', name, arguments: '{' })
  const ask = (step, toolCalls, replayed) => {
    const message = { role: 'assistant', content: '', toolCalls }
    run.requested(step, { messages: [] })
    run.replied(step, { reply: { message, truncated: false, usage: USAGE }, seconds: 7, replayed })
    run.appended(message)
  }
  const result = (seconds, content, isError) => {
    vi.advanceTimersByTime(seconds * 1000)
    run.appended({ role: 'tool', toolCallId: 'x', content, isError })
  }
  ask(1, [call('code'), call('read')], true)
  run.record({ type: 'tool/called', call: call('bash') })
  vi.advanceTimersByTime(500)
  run.record({ type: 'tool/returned', id: 'x', content: 'start', length: 9000, isError: false })
  result(1, 'a\0b\ud800')
  result(2, 'No file.', true)
  ask(2, [call('edit')], false)
  run.requested(3, { messages: [] })
  run.record({ type: 'model/failed', step: 3, reason: 'Refused.' })
  run.record({ type: 'plugin/failed', id: 'loop', reason: 'It threw.' })
  run.record({ type: 'run/ended', status: 'failed', output: 'Broken.' })

  const columns = 'step, name, direct, result, result_length, is_error, seconds'
  expect(await rowsOf(home, `SELECT ${columns} FROM tool_calls ORDER BY position`)).toEqual([
    [1, 'code', true, 'a\0b\ufffd', 4, false, 1.5],
    [1, 'read', true, 'No file.', 8, true, 2],
    [1, 'bash', false, 'start', 9000, false, 0.5],
    [2, 'edit', true, null, null, null, null],
  ])
  const priceOf = () => ({ input: 10, cachedInput: 5, output: 20 })
  const steps =
    'SELECT tools, steps.seconds, usd, error FROM steps JOIN model_calls USING (run, step)'
  expect(await rowsOf(home, `${steps} ORDER BY step`, { priceOf })).toEqual([
    [['code', 'read', 'bash'], 3.5, 0, null],
    [['edit'], 0, 0.01, null],
    [[], 0, null, 'Refused.'],
  ])
  expect(await rowsOf(home, 'spend', { priceOf })).toEqual([
    ['m', 'p', 1, 2000, 0.4, 200, 1100, 0.01],
  ])
  expect(await rowsOf(home, 'SELECT kind, source, step, message FROM errors ORDER BY 1')).toEqual([
    ['model', 'm', 3, 'Refused.'],
    ['plugin', 'loop', 3, 'It threw.'],
    ['run', 'failed', 3, 'Broken.'],
    ['tool', 'read', 1, 'No file.'],
  ])
})

test('the last attempt of a rollout counts, and all of them are paid for', async () => {
  const home = folderWith()
  const append = startJournal(home, 'eval-1')
  append(rolloutFinished('a', { outcome: 'error' }))
  append(
    rolloutFinished('b', { outcome: 'failed', reward: 0.5, taskHash: 'h', cost: 3, tampered: 'x' }),
  )
  append(rolloutFinished('c', { trial: 2 }))
  const sql = 'SELECT run, retried, reward, task_hash, cost, usd, tampered FROM rollouts ORDER BY 1'
  expect(await rowsOf(home, sql)).toEqual([
    ['b', ['a'], 0.5, 'h', 3, 2, 'x'],
    ['c', [], 1, 'hash', null, 1, null],
  ])
})

test("a campaign's test, with runs under way and subagents, is sealed during each of its nights", async () => {
  const home = folderWith()
  const task = { id: 't', split: 'test', trial: 1 }
  const campaign = startJournal(home, 'campaign-1')
  for (const id of ['of-eval', 'scored']) finishedRun(home, id, { task })
  finishedRun(home, 'dev', { task: { ...task, split: 'dev' } })
  startJournal(home, 'eval-1')(rolloutFinished('of-eval', { split: 'test' }))
  campaign(rolloutFinished('scored', { split: 'test' }))
  startRun(home, 'under-way', { task })
  const child = startRun(home, 'child', { parent: { id: 'under-way', relation: 'subagent' } })
  child.record({ type: 'plugin/failed', id: 'x', reason: 'y' })

  const lists = ['runs', 'rollouts', 'errors'].map(
    (view) => `(SELECT list(run ORDER BY run) FROM ${view})`,
  )
  expect(await rowsOf(home, `SELECT ${lists}`)).toEqual([[['dev', 'of-eval'], ['of-eval'], null]])
  const cached = `SELECT DISTINCT run FROM read_parquet('${home}/cache/sql/*/*.parquet', union_by_name = true)`
  expect(await rowsOf(home, `${cached} ORDER BY 1`)).toEqual([['dev'], ['of-eval']])
  const all = [['child', 'dev', 'of-eval', 'scored', 'under-way'], ['of-eval', 'scored'], ['child']]
  NIGHT_ENDED.forEach(campaign)
  expect(await rowsOf(home, `SELECT ${lists}`)).toEqual([all])
  campaign({ ...campaignPlanned('campaign-1'), type: 'campaign/continued' })
  expect(await rowsOf(home, `SELECT ${lists}`)).toEqual([[['dev', 'of-eval'], ['of-eval'], null]])
  NIGHT_ENDED.forEach(campaign)
  expect(await rowsOf(home, `SELECT ${lists}`)).toEqual([all])
})

test("a mutation's latest effect and verdict are there, with the pairs that weighed it", async () => {
  const home = folderWith()
  const append = startJournal(home, 'campaign-1')
  const judge = (verdict) =>
    append({ type: 'candidate/judged', candidate: { id: 'c2', title: 'B', verdict, reason: '' } })
  const weigh = (night, sides, effect) => {
    const runs = [`a${night}`, `b${night}`]
    append({ type: 'pairs/drawn', pairs: [{ task: 't', trial: night, sides, reach: 1 }] })
    append(rolloutFinished(runs[0], { split: 'gate' }))
    append(rolloutFinished(runs[1], { split: 'gate', outcome: 'failed' }))
    append({ type: 'pairs/finished', runs: [runs] })
    append({ type: 'effects/estimated', effects: { c2: effect } })
  }
  append({ type: 'candidate/proposed', candidate: 'c2' })
  weigh(1, [['c2'], ['c3']], effectOf(0.01, 0.1))
  const [ended, chosen, finished] = NIGHT_ENDED
  for (const event of [ended, chosen]) append(event)
  judge('inconclusive')
  append(finished)
  append({ ...campaignPlanned('campaign-1'), type: 'campaign/continued' })
  weigh(2, [['c1'], ['c1', 'c2']], effectOf(-0.25, 0.125, { pairs: 2 }))
  judge('reverted')

  expect(await rowsOf(home, 'effects')).toEqual([
    ['campaign-1', 'c2', 'B', -25, -37.5, -12.5, 0, 2, 'reverted'],
  ])
  expect(await rowsOf(home, 'SELECT night, gate_units FROM candidates')).toEqual([[1, 1]])
  const columns = 'night, shared, only_a, only_b, run_a, reward_a - reward_b'
  expect(await rowsOf(home, `SELECT ${columns} FROM pairs ORDER BY 1`)).toEqual([
    [1, [], ['c2'], ['c3'], 'a1', 1],
    [2, ['c1'], [], ['c2'], 'a2', 1],
  ])
})

test('the report on spend has one row for all stacks of mutations', async () => {
  const home = folderWith()
  for (const [n, preset] of ['p', 'p (c1)', 'p (c1+c2)', 'p (c2+c3+c10)'].entries())
    finishedRun(home, `run-${n}`, { preset })
  expect((await rowsOf(home, 'spend')).map(([, preset, runs]) => [preset, runs])).toEqual([
    ['p', 1],
    ['p (c1)', 1],
    ['p (stacks)', 2],
  ])
})

test('an imported run shows where it came from', async () => {
  const home = folderWith()
  const origin = { format: 'codex', path: 'a.jsonl', session: 's', opening: 'o', records: 1 }
  finishedRun(home, 'a', { origin: { ...origin, lacks: ['times'] } })
  expect(await rowsOf(home, 'SELECT origin, origin_path, lacks FROM runs')).toEqual([
    ['codex', 'a.jsonl', ['times']],
  ])
})
