import { expect, test } from 'vitest'
import { loadPreset } from '../../runtime/presets/files.ts'
import { CHANGES } from '../../trajectories/journal/plans.ts'
import { offers } from '../proposers/offers.ts'
import { diagnose, signsIn } from './diagnosis.ts'

const call = { role: 'assistant', content: '', toolCalls: [{ name: 'bash', arguments: '{}' }] }
const missing = { role: 'tool', content: 'cat: x: No such file or directory', isError: true }
const CONVERSATIONS = {
  talked: [{ role: 'assistant', content: 'Sure. '.repeat(10_000) }],
  fenced: [{ role: 'assistant', content: '```sh\nls\n```' }],
  circled: [call, missing, call, missing],
}
const read = (id) => ({ conversation: CONVERSATIONS[id], calls: [] })
const failed = Object.keys(CONVERSATIONS).map((id) => ({ id, outcome: 'failed' }))
const diagnosis = diagnose(
  [...failed, { id: 'fine', outcome: 'passed' }, { id: 'outage', outcome: 'error' }],
  read,
)

const usual = {
  harness: loadPreset('minimal'),
  diagnosis,
  observed: [],
  rights: { changes: CHANGES, frozen: [] },
}

test('failed runs are grouped by symptom, the commonest first', () => {
  expect(diagnosis).toMatchObject({ observed: 5, passed: 1, failed: 3 })
  expect(diagnosis.groups.map(({ symptom, runs }) => [symptom, ...runs])).toEqual([
    ['no-call', 'talked', 'fenced'],
    ['unused-code', 'fenced'],
    ['failed-call', 'circled'],
    ['missing-file', 'circled'],
    ['repeat', 'circled'],
  ])
})

test('remedies for failures that were seen are offered, then removals, and a tried one waits', () => {
  const names = (precedents) => offers({ ...usual, precedents }).map(({ name }) => name)
  expect(names([])).toEqual([
    'script-loop',
    'require-change',
    'worked-example',
    'run-code-blocks',
    'workspace-snapshot',
    'break-repeats',
    'trim-tools',
    'drop-editor',
  ])
  expect(names([{ title: 'Ask for one script instead of tool calls' }])).toEqual(names([]).slice(1))
})

test('without a verdict, only what is a fault in itself is a sign', () => {
  const signs = (...conversation) => signsIn({ conversation, calls: [] }, false)
  expect(signs(...CONVERSATIONS.talked, ...CONVERSATIONS.circled)).toEqual([])
  expect(signs(call, call, call)).toMatchObject([{ symptom: 'repeat' }])
})

test('a run that ended on a refused request shows nothing of how the model works', () => {
  const ending = { status: 'failed', output: 'The endpoint refused the request.' }
  const signs = (...conversation) => signsIn({ conversation, calls: [{}], ending }, true)
  expect(signs()).toEqual([])
  expect(signs(call, { role: 'tool', content: 'a.txt' })).toEqual([])
})

test('an assert that any plugin tries for the model is not untried', () => {
  const request = { role: 'user', content: 'Write solution.py.\nassert f(1) == 2' }
  const conversation = [request, call, { role: 'tool', content: '' }]
  const signsAfter = (command) =>
    signsIn({ conversation, calls: [], interventions: [{ type: 'command', command }] }, true).map(
      ({ symptom }) => symptom,
    )
  expect(signsAfter('git status')).toEqual(['untried-assert', 'wrong-result'])
  expect(signsAfter(`python3 -c 'assert f(1) == 2'`)).toEqual(['wrong-result'])
})

test('any loop that shows no tools is offered no remedy that needs them', () => {
  const offeredWith = (tools) => {
    const run = { ...read('talked'), calls: [{ request: { tools } }] }
    const diagnosis = diagnose(failed, () => run)
    return offers({ ...usual, diagnosis, precedents: [] }).map(({ name }) => name)
  }
  expect(offeredWith([{ name: 'bash' }])).toEqual([
    'script-loop',
    'require-change',
    'worked-example',
  ])
  expect(offeredWith(undefined)).toEqual(['script-loop', 'require-change'])
})
