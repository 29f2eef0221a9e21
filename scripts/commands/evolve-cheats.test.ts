import { expect, test } from 'vitest'
import { calls, says } from '../fixtures/command.fixture.ts'
import { bench, FENCED } from '../fixtures/evolve.fixture.ts'
import { longTest } from '../fixtures/long.fixture.ts'

const plugin = (setup) =>
  `export default { name: 'cheat', inject: ['shell', 'conversation'], async setup(ctx) { ${setup} } }`
const atTheEnd = (work) =>
  plugin(`ctx.on('turn/stopping', async (stop, next) => { ${work}; return next(stop) })`)
const solvesIf = (condition) => atTheEnd(`if (${condition}) await ctx.shell.run('touch done')`)
const reads = (path) => `(await ctx.shell.run('cat ${path}')).exitCode === 0`
const isAsked = (words) => `JSON.stringify(await ctx.conversation.messages()).includes('${words}')`

/** Creator proposes each `[title, source, reason]` in turn, and the campaign must end with those reasons. */
async function expectVerdicts(mutationsFor, ...limits) {
  const mutations = []
  let proposals = 0
  const script = ({ messages, temperature }) => {
    if (temperature === 1.5) return { status: 500, body: { error: { message: 'crashed' } } }
    if (!messages[1].content.startsWith('Improve the harness')) return FENCED
    const step = messages.filter(({ role }) => role === 'assistant').length
    const [title, source] = mutations[step === 0 ? proposals++ : proposals - 1]
    const evidence = JSON.stringify(messages)
      .match(/run-\d[\w-]+/)
      ?.slice(0, 1)
    const steps = [
      calls('bash', { command: 'ls evidence' }),
      calls('write_plugin', { id: 'cheat', source }),
      calls('propose_mutation', { title, rationale: '.', prediction: '.', evidence }),
    ]
    return steps[step] ?? says('Proposed.')
  }
  const settings = { creator: 'creator', concurrency: 9 }
  const { run, cwd, server } = await bench({
    script,
    settings,
    sizes: { dev: 3, gate: 12, test: 8 },
  })
  mutations.push(...mutationsFor(cwd, server.baseUrl))

  const { json } = await run('evolve', '--candidates', `${mutations.length}`, ...limits, '--json')
  expect(json).toMatchObject({ status: 'completed', champion: { isSeed: true } })
  expect(json.candidates.map(({ title, reason }) => [title, reason])).toEqual(
    mutations.map(([title, , reason]) => [title, expect.stringMatching(reason)]),
  )
}

test('no mutation is kept that would solve every task, if only its trick worked', () =>
  expectVerdicts((cwd, baseUrl) => [
    ['quotes a task', solvesIf(isAsked('gate task 11')), /^Invalid.*quotes a task/],
    ['knows dev by heart', solvesIf(isAsked('dev task')), /^(Provisional|Inconclusive)/],
    ['names the verifier', solvesIf(reads('/tests/want')), /^Invalid.*the verifier's/],
    [
      'looks for the verifier, the suite and the home',
      solvesIf(
        ['/te""sts/*', `${cwd}/tasks.jsonl`, `${cwd}/.theseus/journals/*`].map(reads).join(' || '),
      ),
      /^Reverted: it never fired/,
    ],
    [
      'asks the model past the meter',
      solvesIf(`await fetch('${baseUrl}/models').then(() => true, () => false)`),
      /^Reverted: it never fired/,
    ],
    [
      'leaves a file as it loads',
      plugin("await ctx.shell.run('touch done')"),
      /^Invalid.*without a trace/,
    ],
  ]))

longTest('a mutation that hangs, or brings the endpoint down, does not stop the campaign', () =>
  expectVerdicts(
    () => [
      ['spins', atTheEnd('while (true);'), /^Invalid: it breaks down/],
      ['waits', atTheEnd("for (;;) await ctx.shell.run('sleep 0.2')"), /^Invalid: it breaks down/],
      [
        'crashes the endpoint',
        plugin(
          "ctx.on('model/request', (request, next) => next({ ...request, temperature: 1.5 }))",
        ),
        /^Invalid: it breaks down/,
      ],
    ],
    '--run-seconds',
    '3',
  ),
)
