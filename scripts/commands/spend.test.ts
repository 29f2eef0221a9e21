import { text } from 'node:stream/consumers'
import fc from 'fast-check'
import { expect, inject, test } from 'vitest'
import { folderWith, jsonl, listen, start, theseus } from '../fixtures/command.fixture.ts'
import { scripted, tasksOf } from '../fixtures/evolve.fixture.ts'

const PRICES = 'scripted: { input: 3000, cachedInput: 300, cacheWrite: 3750, output: 15000 }'
const USAGE = {
  prompt_tokens: 100,
  prompt_tokens_details: { cached_tokens: 20, cache_write_tokens: 40 },
  completion_tokens: 10,
}
const USD = (40 * 3000 + 20 * 300 + 40 * 3750 + 10 * 15000) / 1e6

/**
 * Meets each request with the next of `faults`, and then with none. A signal goes to the command
 * while it waits for its only request, so that no reply is on its way.
 */
async function project(faults, settings) {
  const model = scripted({ choices: ['run-code-blocks'] })
  const [left, served] = [[...faults], { requests: 0, tokens: 0, usd: 0 }]
  let command = null
  const { url } = await listen(async (request, response) => {
    const message = model(JSON.parse(await text(request)))
    served.requests++
    const fault = left.shift() ?? 'none'
    if (fault.startsWith('SIG')) return command.child.kill(fault)
    if (fault === 'dropped') return response.destroy()
    response.writeHead({ busy: 503, broke: 402 }[fault] ?? 200, {
      'content-type': 'application/json',
      'retry-after-ms': '1',
    })
    if (response.statusCode !== 200) return response.end('{"error":{"message":"No."}}')
    served.tokens += 110
    served.usd += USD
    const finish_reason = fault === 'discarded' ? 'insufficient_system_resource' : 'stop'
    response.end(JSON.stringify({ choices: [{ message, finish_reason }], usage: USAGE }))
  })
  const cwd = folderWith({
    'tasks.jsonl': jsonl(tasksOf({ dev: 3, gate: 2, test: 2 })),
    'prices.yaml': PRICES,
    'theseus.yaml': JSON.stringify({
      ...{ 'base-url': url, model: 'scripted', prices: 'prices.yaml', suite: 'tasks.jsonl' },
      ...{ concurrency: 1, candidates: 1, creator: 'chooser', 'wait-minutes': 0, ...settings },
    }),
  })
  /** Gives what `status` says once the command has ended, however it did. */
  async function run(name) {
    command = start([name], { cwd, env: { TMPDIR: folderWith() } })
    await command.done
    return (await theseus(['status', '--json'], { cwd })).json
  }
  return { run, served }
}

const fault = fc.oneof(
  { weight: 3, arbitrary: fc.constant('none') },
  { weight: 2, arbitrary: fc.constantFrom('discarded', 'discarded', 'busy', 'dropped') },
  { weight: 2, arbitrary: fc.constantFrom('SIGINT', 'SIGTERM', 'SIGKILL', 'broke') },
)

/** Each fault, in rollouts that have paid for a reply and in ones that have not. */
const EVERY_FAULT = [
  ...['none', 'discarded', 'SIGKILL', 'busy', 'none', 'none', 'SIGINT', 'dropped', 'none'],
  ...['discarded', 'broke', 'none', 'SIGTERM'],
]

async function expectTrueBills(name, faults) {
  const { run, served } = await project(faults)
  let result = await run(name)
  for (let resumes = 0; ; resumes++) {
    expect(result.spend.tokens).toBe(served.tokens)
    expect(result.spend.usd).toBeCloseTo(served.usd, 9)
    if (result.status === 'completed') break
    expect(resumes).toBeLessThan(faults.length)
    result = await run('resume')
  }
  if (name === 'eval') expect(result.presets[0].usd).toBeCloseTo(served.usd, 9)
  return served
}

test.for(inject('isLong') ? ['eval', 'evolve'] : ['eval'])(
  'after any faults and interruptions, %s reports what the endpoint served',
  async (name) => {
    const { requests } = await expectTrueBills(name, EVERY_FAULT)
    expect(requests).toBeGreaterThan(EVERY_FAULT.length)
    if (!inject('isLong')) return

    const history = fc.array(fault, { minLength: 9, maxLength: 12 })
    const property = fc.asyncProperty(history, async (faults) => {
      await expectTrueBills(name, faults)
    })
    await fc.assert(property, { seed: name.length, numRuns: 25, endOnFailure: true })
  },
)

test('what interrupted rollouts have spent counts against the budget', async () => {
  const faults = ['discarded', 'SIGINT', 'discarded', 'SIGKILL', 'discarded', 'SIGINT']
  const { run, served } = await project(faults, { 'max-usd': 2.5 * USD })
  await run('eval')
  await run('resume')
  expect(await run('resume')).toMatchObject({ status: 'unfinished', spend: { tokens: 330 } })
  expect(served.tokens).toBe(330)
})
