import { readFileSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { folderWith } from '../../scripts/fixtures/command.fixture.ts'
import { NIGHT_ENDED, USAGE } from '../../trajectories/journal/events.fixture.ts'
import { startRun } from '../../trajectories/sql/home.fixture.ts'
import { trajectoryPath } from '../../trajectories/store/home.ts'
import {
  called,
  exported,
  journal,
  result,
  said,
  TOOLS,
  trained,
  user,
  writeRun,
  writeSteps,
} from './episodes.fixture.ts'

const GO = user('Go.')
const LOOKED = [GO, called('bash', { command: 'ls' }), result('a.txt')]
const tools = [{ type: 'function', function: TOOLS[0] }]

function evaluated(runs) {
  const home = folderWith()
  const { rollout } = journal(home, 'eval-1')
  for (const [id, [conversation, outcome = {}, header]] of Object.entries(runs)) {
    writeRun(home, id, conversation, header)
    rollout(id, outcome)
  }
  return home
}
const FAILED = { outcome: 'failed' }

test('each format has its own shape, and pairs are cut at the first different reply', () => {
  const again = [GO, called('bash', { command: 'ls' }, 'x'), result('a.txt', { toolCallId: 'x' })]
  const home = evaluated({
    bad: [[...again, said('No.')], FAILED],
    good: [[...LOOKED, said('Yes.')]],
  })
  const prompt = (args, more) => [
    GO,
    {
      ...said(''),
      ...more,
      tool_calls: [{ id: 'call', type: 'function', function: { name: 'bash', arguments: args } }],
    },
    { role: 'tool', tool_call_id: 'call', content: 'a.txt' },
  ]
  const [text, object, weight] = ['{"command":"ls"}', { command: 'ls' }, { weight: 1 }]
  const [yes, no] = [said('Yes.'), said('No.')]

  expect(exported(home, 'openai-sft')).toMatchObject({ excluded: ['failed'] })
  expect(exported(home, 'openai-sft').data).toEqual([
    { messages: [...prompt(text, weight), { ...yes, ...weight }], tools },
  ])
  expect(exported(home, 'trl-sft').data).toEqual([
    { messages: [...prompt(object, weight), { ...yes, ...weight }], tools },
  ])
  expect(exported(home, 'openai-dpo').data).toEqual([
    {
      input: { messages: prompt(text), tools },
      preferred_output: [yes],
      non_preferred_output: [no],
    },
  ])
  expect(exported(home, 'trl-dpo').data).toEqual([
    { prompt: prompt(object), chosen: [yes], rejected: [no], tools },
  ])
  // The call that both runs made is there once, and not as a failure.
  expect(exported(home, 'trl-kto').data).toEqual([
    { prompt: [GO], completion: [prompt(object)[1]], label: true, tools },
    { prompt: prompt(object), completion: [yes], label: true, tools },
    expect.objectContaining({ completion: [no], label: false }),
  ])
})

test('runs with another prompt or task are no pair, and no reply is in two pairs', () => {
  const home = evaluated({
    good: [[GO, said('Yes.')]],
    prompt: [[user('Go, with care.'), said('Hm.')], FAILED],
    task: [[GO, said('Eh.')], { ...FAILED, task: 'other' }],
    first: [[GO, said('No.')], FAILED],
    second: [[GO, said('Never.')], FAILED],
  })
  expect(exported(home, 'trl-dpo')).toMatchObject({
    data: [{ rejected: [said('No.')] }],
    excluded: ['unpaired', 'unpaired', 'unpaired'],
  })
})

test('after compaction, a reshaped reply or a separate request, each raw reply is trained once on its own prompt', () => {
  const home = folderWith()
  const [one, two, three] = [said('one'), said('two'), said('three')]
  const compacted = [user('Summary.'), two, user('More.')]
  writeSteps(home, 'run', [
    [[GO], one],
    [[user('Plan.')], said('aside')],
    [[GO, one, user('On.')], two],
    [compacted, three],
    [[...compacted, called('bash', {}), result('ok')], said('four')],
  ])
  journal(home, 'eval-1').rollout('run')
  const { data, rows } = exported(home, 'trl-sft')
  expect(data.map(trained)).toEqual([['one', 'two'], ['aside'], ['three'], ['four']])
  expect(data[2].messages).toMatchObject([user('Summary.'), { weight: 0 }, user('More.'), three])
  expect(rows.map(({ caveats }) => caveats)).toEqual([[], [], ['context'], ['context']])
})

test('an attempt that the loop took back does not share the pass', () => {
  const home = folderWith()
  const log = startRun(home, 'run')
  log.appended(GO)
  for (const [n, message] of [said('first'), said('best'), said('third')].entries()) {
    log.rewritten([GO])
    log.requested(n + 1, { messages: [GO] })
    log.replied(n + 1, {
      reply: { message, truncated: false, usage: USAGE },
      seconds: 1,
      replayed: false,
    })
    log.appended(message)
  }
  log.rewritten([GO, said('best')])
  log.record({ type: 'run/ended', status: 'completed', output: 'best' })
  journal(home, 'eval-1').rollout('run')
  expect(exported(home, 'openai-sft').data).toEqual([
    { messages: [GO, { ...said('best'), weight: 1 }] },
  ])
})

test('a reply that was cut short or is malformed is context, and not imitated', () => {
  const home = folderWith()
  const broken = { ...said('bad'), toolCalls: [{ id: 'call', name: 'bash', arguments: '{"a' }] }
  const history = [GO, said('cut'), GO, broken, result('not JSON')]
  writeSteps(home, 'run', [
    [[GO], said('cut'), { truncated: true }],
    [history.slice(0, 3), broken],
    [history, said('fine')],
  ])
  journal(home, 'eval-1').rollout('run')
  const { data, rows } = exported(home, 'openai-sft')
  expect([data.map(trained), rows[0].caveats]).toEqual([[['fine']], ['malformed']])
})

test('a replay is left out, and a shared prefix is trained once, even past noise', () => {
  const timed = (time) => [GO, called('bash', {}), result(time), said('Nearly.'), user('On.')]
  const home = evaluated({
    first: [[...timed('0.1s'), said('Done.')]],
    replay: [[...timed('0.2s'), said('Done.')], {}, { replayed: 3 }],
    branch: [
      [...timed('0.3s').slice(0, -1), user('Check.'), said('Checked.')],
      {},
      { replayed: 2 },
    ],
  })
  const { data, excluded } = exported(home, 'openai-sft')
  expect([data.map(trained), excluded]).toEqual([
    [['', 'Nearly.', 'Done.'], ['Checked.']],
    ['replayed'],
  ])
})

test("a subagent shares its parent's outcome, and its canary", () => {
  const spawning = (id) => ({ events: [{ type: 'run/spawned', id, relation: 'subagent' }] })
  const home = evaluated({
    a: [[GO, said('a')], {}, spawning('a1')],
    b: [[GO, said('b')], {}, spawning('b1')],
  })
  writeRun(home, 'a1', [user('Help.'), said('helped')], {
    parent: { id: 'a', relation: 'subagent' },
  })
  writeRun(home, 'b1', [user('# canary GUID 26b5'), said('no')], {
    parent: { id: 'b', relation: 'subagent' },
  })
  const { data, excluded } = exported(home, 'trl-sft', { unverified: true })
  expect([data.map(trained), excluded]).toEqual([[['a'], ['helped']], ['canary']])
})

test('options bring back held-out tasks and unverified runs, and nothing else', () => {
  const run = (id, ...more) => ({ [id]: [[user(id), said(id)], ...more] })
  const task = { id: 'secret', split: 'test', trial: 1 }
  const home = evaluated({
    ...run('dev'),
    ...run('gate', { split: 'gate' }),
    ...run('marked', {}, { task: { ...task, split: 'dev', canary: true } }),
    ...run('cheat', { tampered: 'it left a link' }),
    ...run('outage', { outcome: 'error' }),
  })
  const campaign = journal(home, 'campaign-1')
  writeRun(home, 'sealed', [GO, said('sealed')], { task })
  campaign.rollout('sealed', { split: 'test' })
  writeRun(home, 'own', [GO, said('own')])
  writeRun(home, 'killed', [GO, said('killed')], { task })
  writeRun(home, 'fork', [GO, said('fork')], { parent: { id: 'sealed', relation: 'fork' } })
  const contents = (scope) => exported(home, 'trl-sft', scope).data.flatMap(trained)
  const all = { heldOut: true, unverified: true }

  expect(exported(home, 'trl-sft').excluded.join(' ')).toBe(
    'canary error heldOut sealed sealed sealed tampered unverified',
  )
  expect(contents()).toEqual(['dev'])
  expect(contents(all)).toEqual(['dev', 'gate', 'own'])
  expect(contents({ ...all, ids: ['eval-1'] })).toEqual(['dev', 'gate'])
  NIGHT_ENDED.forEach(campaign.append)
  expect(contents(all)).toEqual(['dev', 'gate', 'sealed', 'own'])
})

test('an unjudged run that did not finish is in ATIF, and is not imitated', () => {
  const home = folderWith()
  writeRun(home, 'run', LOOKED)
  startRun(home, 'other')
  const path = trajectoryPath(home, 'run')
  writeFileSync(path, readFileSync(path, 'utf8').replace('"completed"', '"interrupted"'))
  expect(exported(home, 'atif', { unverified: true }).rows).toHaveLength(1)
  expect(exported(home, 'trl-sft', { unverified: true }).excluded).toEqual(['damaged', 'error'])
})

test('a log that has lost any line of its requests, or its end, gives no row', () => {
  const home = evaluated({ run: [[...LOOKED, said('Yes.')]], other: [[GO, said('Fine.')]] })
  const path = trajectoryPath(home, 'run')
  const lines = readFileSync(path, 'utf8').trim().split('\n')
  const torn = lines.map((line, n) => lines.with(n, line.slice(0, 20)))
  const gap = lines.toSpliced(
    lines.findIndex((line) => line.includes('model/requested')),
    1,
  )
  for (const damaged of [...torn, gap, lines.slice(0, -1), []]) {
    writeFileSync(path, damaged.join('\n'))
    const { data, excluded } = exported(home, 'trl-sft')
    expect([data.map(trained), excluded]).toEqual([[['Fine.']], ['damaged']])
  }
})
