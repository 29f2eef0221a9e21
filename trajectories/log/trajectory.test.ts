import { appendFileSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { bash, work } from '../../scripts/fixtures/agent.fixture.ts'
import {
  eventsIn,
  folderWith,
  jsonl,
  says,
  stored,
} from '../../scripts/fixtures/command.fixture.ts'
import { sharedPrefix } from '../compare/recording.ts'
import { runIds } from '../store/home.ts'
import { readTrajectory } from './trajectory.ts'
import { storyOf } from './transcript.ts'
import { startTrajectory } from './writer.ts'

const user = (content) => ({ role: 'user', content })
const answer = (content) => ({
  reply: {
    message: { role: 'assistant', content },
    truncated: false,
    usage: { inputTokens: 1, cachedTokens: 0, outputTokens: 1 },
  },
  seconds: 1,
  replayed: false,
})

function record(requests) {
  const path = join(folderWith(), 'run.jsonl')
  const writer = startTrajectory(path, { id: 'run', preset: 'p', model: 'm', request: 'r' })
  requests.forEach((request, step) => {
    writer.requested(step, request)
    writer.replied(step, answer(`reply ${step}`))
  })
  return path
}

test('any series of requests is rebuilt from the log', () => {
  const content = fc.oneof(fc.constantFrom('a', 'b'), fc.string({ unit: 'binary' }))
  const request = fc.record(
    {
      messages: fc.array(content.map(user)),
      tools: fc.array(
        content.map((name) => ({ name, description: '', parameters: {} })),
        { maxLength: 2 },
      ),
      maxTokens: fc.integer({ min: 1 }),
    },
    { requiredKeys: ['messages'] },
  )
  fc.assert(
    fc.property(fc.array(request), (requests) => {
      const { calls } = readTrajectory(record(requests))
      expect(calls.map((call) => call.request)).toEqual(requests)
      expect(calls.toReversed().map((call) => call.request)).toEqual(requests.toReversed())
    }),
    { seed: 1 },
  )
})

test('a log grows linearly, even when the system prompt changes at each step', () => {
  const size = (steps) => {
    const history = Array.from({ length: steps }, (_, step) => user(`message ${step}`))
    return statSync(
      record(
        history.map((_, step) => ({ messages: [user(`${step} left`), ...history.slice(0, step)] })),
      ),
    ).size
  }
  expect(Math.round(size(1000) / size(100))).toBe(10)
})

test("a run's story says where the conversation was replaced", () => {
  const path = join(folderWith(), 'run.jsonl')
  const writer = startTrajectory(path, { id: 'run', preset: 'p', model: 'm', request: 'r' })
  writer.appended(user('first'))
  writer.rewritten([])
  writer.appended(user('second'))
  writer.rewritten([user('summary')])
  expect(storyOf(readTrajectory(path), 1000).split('\n\n')).toEqual([
    'user: first',
    '[Here the harness replaced the conversation. Messages left: 0]',
    'user: second',
    '[Here the harness replaced the conversation. Messages left: 1]',
  ])
})

test("a run's story has the checks that failed, and no command of a tool or of the start", async () => {
  const checks = { use: 'require-checks', config: { command: 'cat done.txt' } }
  const { home } = await work({ extends: 'standard', plugins: { checks } }, [
    bash('exit 3'),
    says('Done.'),
    bash('touch done.txt'),
    says('Done.'),
  ])
  const story = storyOf(readTrajectory(stored(home, 'runs')[0]), 100_000).split('\n\n')
  const notes = story.filter((line) => line.startsWith('[A command'))
  expect(notes).toEqual([
    '[A command of checks failed: cat done.txt\ncat: done.txt: No such file or directory]',
  ])
  expect(story[story.indexOf(notes[0]) - 1]).toBe('assistant: Done.')
})

test('an unknown event and a torn last line cost only themselves', () => {
  const path = record([{ messages: [user('a')] }, { messages: [user('b')] }])
  writeFileSync(path, `{"type":"from/elsewhere"}\n${readFileSync(path)}`)
  appendFileSync(path, '{"type":"run/en')
  const { calls, ending } = readTrajectory(path)
  expect([calls.length, calls[1].answer, ending]).toEqual([2, answer('reply 1'), undefined])
})

test('a log cut at any byte opens up to its last whole event', async () => {
  const { home } = await work('minimal', [bash('echo é')])
  const [path] = stored(home, 'runs')
  const bytes = readFileSync(path)
  const events = eventsIn(path)
  const whole = readTrajectory(path)
  for (let length = bytes.length; length >= 0; length--) {
    truncateSync(path, length)
    // An event is whole without its line break.
    const lines = bytes.toString('latin1', 0, length + 1).split('\n').length - 1
    const count = (type) => events.slice(0, lines).filter((event) => event.type === type).length
    const { header, conversation, calls, ending } = readTrajectory(path)
    expect([header, conversation, calls.filter(({ answer }) => answer), ending]).toEqual([
      count('run/started') ? whole.header : undefined,
      whole.conversation.slice(0, count('conversation/appended')),
      whole.calls.slice(0, count('model/replied')),
      count('run/ended') ? whole.ending : undefined,
    ])
  }
})

test('a lost value costs only what refers to it', () => {
  const [a, b, c] = ['a', 'b', 'c'].map(user)
  const path = record([{ messages: [a] }, { messages: [a, b] }, { messages: [a, b, c] }])
  const isLost = ({ value }) => ['b', 'reply 0'].includes(value?.content)
  writeFileSync(path, jsonl(eventsIn(path).filter((event) => !isLost(event))))
  expect(readTrajectory(path)).toMatchObject({
    calls: [
      expect.not.objectContaining({ answer: expect.anything() }),
      { request: { messages: [a] }, answer: answer('reply 1') },
      { request: { messages: [a, c] }, answer: answer('reply 2') },
    ],
  })
})

test('the runs of a home are listed in order, and a new home has none', () => {
  const home = folderWith({ 'runs/b.jsonl': '', 'runs/a.jsonl': '', 'runs/.DS_Store': '' })
  expect([runIds(home), runIds(folderWith())]).toEqual([['a', 'b'], []])
})

test('a recording serves replies until the first different request, and none after it', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((content) => ({ messages: [user(content)] }))
  const serve = sharedPrefix([readTrajectory(record([a, b, c])).calls])
  expect(serve({ stop: undefined, ...a })).toEqual({ ...answer('reply 0'), replayed: true })
  expect([serve({ ...b, temperature: 1 }), serve(c)]).toEqual([undefined, undefined])
})

test('a reply is shared across noise in what a command printed, unless it quotes that noise', () => {
  const after = (output) => ({
    messages: [user('Go.'), { role: 'assistant', content: '' }, user(output)],
  })
  const shared = (recorded, said, output) =>
    !!sharedPrefix([[{ request: after(recorded), answer: answer(said) }]])(after(output))
  expect(shared('ok in 0.12s', 'They pass.', 'ok in 0.34s')).toBe(true)
  expect(shared('ok in 0.12s', 'echo 0.12 > time.txt', 'ok in 0.34s')).toBe(false)
  expect(shared('/tmp/tmp.aBcDeFgHiJ', 'cd /tmp/tmp.aBcDeFgHiJ', '/tmp/tmp.kLmNoPqRsT')).toBe(false)
})
