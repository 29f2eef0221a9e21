import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { folderWith, listen, start, theseus } from '../../../scripts/fixtures/command.fixture.ts'
import { openModel } from '../open-model.ts'

const FIRST_USE_MS = 900_000

/** Gives a function that asks the real model for a greedy reply's text, four requests at a time. */
const batchedModel = Effect.map(
  openModel({ concurrency: 4, say: () => {} }),
  ({ provider }) =>
    async (content, maxTokens, options) => {
      const request = { messages: [{ role: 'user', content }], maxTokens, temperature: 0 }
      const { signal } = new AbortController()
      return (await provider.complete(request, { seed: 1, signal, ...options })).message.content
    },
)

test(
  'the real model answers, reuses its prefix, keeps to a schema, and calls a tool',
  { timeout: FIRST_USE_MS },
  () =>
    Effect.gen(function* () {
      const { provider: model } = yield* openModel({
        say: (line) => process.stderr.write(`${line}\n`),
      })
      const ask = (content, more) =>
        Effect.promise((signal) =>
          model.complete(
            { messages: [{ role: 'user', content }], maxTokens: 48, temperature: 0, ...more },
            { seed: 1, signal },
          ),
        )

      const question = 'What is the capital of France?'
      expect((yield* ask(question)).message.content).toContain('Paris')

      const schema = z.toJSONSchema(z.object({ city: z.enum(['Rome', 'Paris']) }))
      const { message, usage } = yield* ask(question, { schema })
      expect(JSON.parse(message.content)).toEqual({ city: 'Paris' })
      expect(usage.cachedTokens).toBe(usage.inputTokens - 1)

      const parameters = z.toJSONSchema(z.object({ city: z.string(), days: z.int().optional() }))
      const tools = [
        { name: 'get_weather', description: 'Gets the weather of a city.', parameters },
      ]
      const [call] = (yield* ask('Call the tool get_weather for Paris.', { tools })).message
        .toolCalls
      expect([call.name, JSON.parse(call.arguments).city]).toEqual(['get_weather', 'Paris'])

      const refusal = yield* Effect.flip(Effect.sandbox(ask('word '.repeat(9000))))
      expect(String(refusal)).toContain('exceeds the context window')
    }).pipe(Effect.scoped, Effect.runPromise),
)

test(
  'requests at once each get their own reply, though one is called off and some must wait',
  { timeout: FIRST_USE_MS },
  () =>
    Effect.gen(function* () {
      const ask = yield* batchedModel
      const capitals = { France: 'Paris', Italy: 'Rome', Japan: 'Tokyo', Spain: 'Madrid' }
      const stop = new AbortController()
      const [calledOff, ...replies] = yield* Effect.promise(() =>
        Promise.allSettled([
          ask('Tell a long story.', 12, { signal: stop.signal, onText: () => stop.abort() }),
          ...Object.keys(capitals).map((land) => ask(`What is the capital of ${land}?`, 12)),
        ]),
      )
      expect(calledOff.status).toBe('rejected')
      expect(replies.map(({ value }) => value)).toEqual(
        Object.values(capitals).map((city) => expect.stringContaining(city)),
      )
    }).pipe(Effect.scoped, Effect.runPromise),
)

test(
  'requests that join a batch under way give no token to the others, and take none',
  { timeout: FIRST_USE_MS },
  () =>
    Effect.gen(function* () {
      const ask = yield* batchedModel
      const inTurn = async () => {
        const replies = []
        for (let n = 0; n < 16; n++) replies.push(await ask(`${n}: What is Italy's capital?`, 1))
        return replies
      }
      const long = () => ask('Count from 1 to 30, with commas. Begin: 1, 2, 3,', 32)
      const [openings, ...others] = yield* Effect.promise(() =>
        Promise.all([inTurn(), long(), long(), long()]),
      )
      expect(openings).toEqual(Array(16).fill(expect.stringMatching(/^[A-Z]/)))
      expect(others).toEqual(Array(3).fill(expect.not.stringMatching(/Italy|\SThe/)))
    }).pipe(Effect.scoped, Effect.runPromise),
)

test('Ctrl-C while the real model is at work cleans up, and says so', {
  timeout: FIRST_USE_MS,
}, async () => {
  const [cwd, TMPDIR] = [folderWith(), folderWith()]
  const { child, done } = start(['eval'], { cwd, env: { TMPDIR } })
  await expect
    .poll(() => existsSync(join(cwd, '.theseus/runs')), { timeout: FIRST_USE_MS })
    .toBe(true)
  process.kill(-child.pid, 'SIGINT')
  expect(await done).toMatchObject({ status: 1, stderr: expect.stringContaining('Interrupted') })
  expect(readdirSync(TMPDIR)).toEqual([])
})

async function runAgainstHub(handle) {
  const cwd = folderWith()
  const { url } = await listen(handle)
  const result = await theseus(['run', 'Go.'], {
    cwd,
    env: { XDG_CACHE_HOME: cwd, HF_ENDPOINT: url },
  })
  return { ...result, cache: join(cwd, 'theseus') }
}

test('only the model of the measured figures is tried, and a refusal names the next step', async () => {
  const asked = []
  const { status, stderr } = await runAgainstHub(({ url }, response) => {
    asked.push(url)
    response.writeHead(403).end()
  })
  expect([status, asked]).toEqual([1, [expect.stringContaining('/SmolLM2-360M-Instruct/')]])
  expect(stderr).toMatch(/SmolLM2-360M-Instruct.*HTTP 403\n.*--base-url\.\n$/)
})

test('a download that breaks off is explained, and leaves no file', async () => {
  const { status, stderr, cache } = await runAgainstHub((_, response) =>
    response.writeHead(200, { 'content-length': 1000 }).write('GGUF', () => response.destroy()),
  )
  expect(status).toBe(1)
  expect(stderr).toMatch(/Could not download .*\nCheck the connection.*\n$/)
  const left = readdirSync(cache, { recursive: true, withFileTypes: true })
  expect(left.filter((entry) => entry.isFile() || entry.name.startsWith('staging'))).toEqual([])
})
