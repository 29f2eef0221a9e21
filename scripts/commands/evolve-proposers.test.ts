import { expect, test } from 'vitest'
import { calls, jsonl, modelServer, says } from '../fixtures/command.fixture.ts'
import { bench, FENCED, git, SOLVED, scripted, tasksOf } from '../fixtures/evolve.fixture.ts'
import { longTest } from '../fixtures/long.fixture.ts'

const sizes = { dev: 3, gate: 2, test: 8 }
const tiny = { dev: 2, gate: 1, test: 1 }

const FINISHER = `export default { name: 'finish', inject: ['shell'], setup(ctx) {
  ctx.on('turn/stopping', async (stop, next) => (await ctx.shell.run('touch done'), next(stop))) } }`

test('Creator, on a model of its own, reads the evidence, writes a plugin and tries it, and it is kept', async () => {
  const propose = (evidence) =>
    calls('propose_mutation', {
      title: 'Finish the job',
      rationale: 'It forgets.',
      evidence,
      prediction: 'All pass.',
    })
  const [heard, keys] = [[], new Set()]
  const creator = await modelServer(({ messages }, { headers }) => {
    keys.add(headers.authorization)
    heard.push(messages.at(-1).content)
    return (
      [
        calls('bash', { command: 'ls evidence; cat evidence/*.md' }),
        calls('write_plugin', { id: 'finish', source: FINISHER }),
        calls('try_dev_tasks', { count: 2 }),
        propose(['run-made-up']),
        propose(heard[1]?.match(/run-[\w-]+/)?.slice(0, 1)),
      ][heard.length - 1] ?? says('Proposed.')
    )
  })
  const { run, server } = await bench({
    sizes,
    solver: () => says('No idea.'),
    settings: { creator: null },
    env: { OPENAI_API_KEY: 'solver-key', CREATOR_API_KEY: 'creator-key' },
  })
  await run('run', 'Mend the flux valve.', '--preset', 'minimal')
  const { json } = await run(
    'evolve',
    '--creator-base-url',
    creator.baseUrl,
    '--evidence',
    'all',
    '--json',
  )

  expect(heard.slice(3)).toEqual([
    expect.stringMatching(/Solved 2 of 2.*Without the draft, 0 are solved/s),
    expect.stringContaining('not the id of a run'),
    'Proposed.',
  ])
  expect(heard[1]).toMatch(/run-[\w-]+\.jsonl.*flux valve.*dev task/s)
  expect(heard.join()).not.toMatch(/gate task|test task/)
  expect([...keys]).toEqual(['Bearer creator-key'])
  expect(json.candidates).toMatchObject([{ title: 'Finish the job', verdict: 'kept' }])
  expect(git(json.champion, 'show', 'HEAD:plugins/finish.ts')).toBe(FINISHER)
  expect(json.spend.tokens).toBe(110 * (server.requests.length - 1 + creator.requests.length))
})

test('with a model that calls no tools and takes no schema, Creator still chooses', async () => {
  const creator = ({ response_format, messages }) =>
    response_format
      ? { status: 400, body: { error: { message: 'response_format is unavailable' } } }
      : says(
          messages.at(-1).content.includes('"change"')
            ? 'I pick {"change": "run-code-blocks"}'
            : '{"rationale": "It fits."}',
        )
  const { run } = await bench({
    sizes: tiny,
    script: scripted({ creator }),
    settings: { creator: null },
  })
  const { json, stderr } = await run('evolve', '--autonomy', 'propose', '--json')
  expect(json.pending).toMatchObject([{ title: 'Run code blocks found in replies' }])
  expect(stderr).toContain('called no tool as Creator')
})

test('a Creator that talks nonsense gives an invalid candidate, and a campaign of no others fails', async () => {
  const { run } = await bench({ sizes: tiny, creator: () => says('Hmm.') })
  const { status, stdout } = await run('evolve')
  expect([status, stdout]).toEqual([
    1,
    expect.stringContaining('Invalid: Creator proposed nothing'),
  ])
})

test('the catalogue proposes without a model, and within what may change', async () => {
  const { run, server } = await bench({ sizes: tiny })
  const args = ['--proposer', 'catalogue', '--candidates', '3', '--autonomy', 'propose', '--json']
  const { json } = await run('evolve', ...args, '--freeze', 'loop')
  expect(json.pending.map(({ diff }) => /^\+ +use: (.*)/m.exec(diff)[1])).toEqual([
    'run-code-blocks',
    'require-change',
    'worked-example',
  ])
  expect(server.requests.join()).not.toContain('You improve')
})

longTest("a person's patch goes through the same trial", async () => {
  const files = {
    'mine/finish.ts': FINISHER,
    'mine/patch.yaml': 'plugins: { finish: { use: ./finish.ts } }',
  }
  const { run } = await bench({ sizes, files, solver: () => FENCED })
  const { json } = await run('evolve', '--try', 'mine/patch.yaml', '--candidates', '5', '--json')
  expect(json.candidates).toMatchObject([{ title: 'patch', verdict: 'kept' }])
})

test('the rewriter hears the verifier, and one run of it gives alternatives that never share a side', async () => {
  const texts = ['Be brief.', 'Always call the shell.', 'Think first.']
  const asked = []
  const solve = scripted({
    solver: (_, __, { messages }) => (messages[0].content.includes('the shell') ? SOLVED : FENCED),
  })
  const script = (body) => {
    if (!body.response_format) return solve(body)
    asked.push(body.messages.at(-1).content)
    const { mistake } = body.response_format.json_schema.schema.properties
    return says(JSON.stringify(mistake ? { mistake: 'It only talks.' } : { text: texts.shift() }))
  }
  const verify = 'test -f done || { echo "done is missing"; false; }'
  const files = { 'tasks.jsonl': jsonl(tasksOf(sizes).map((task) => ({ ...task, verify }))) }
  const { run, server, events } = await bench({ script, files, settings: { candidates: 3 } })
  const { json } = await run('evolve', '--proposer', 'rewriter', '--json')

  expect(asked).toHaveLength(4)
  expect(asked[0]).toMatch(/dev task.*done is missing.*the system prompt:\nYou are a coding/s)
  expect(asked.join()).not.toMatch(/gate task|test task/)
  expect(json.candidates.map(({ verdict }) => verdict === 'kept')).toEqual([false, true, false])
  expect(git(json.champion, 'show', 'HEAD:preset.yaml')).toContain('Always call the shell.')
  const sides = events().flatMap(({ pairs = [] }) => pairs.flatMap(({ sides }) => sides))
  expect(Math.max(...sides.map(({ length }) => length))).toBe(1)
  expect(json.spend.tokens).toBe(110 * server.requests.length)
})

test('proposers take turns within --candidates, unless one is named', async () => {
  let texts = 0
  const script = (body) => {
    if (body.messages[1].content.startsWith('Improve the harness')) return says('I call nothing.')
    if (!body.messages[0].content.startsWith('You write instructions')) return scripted()(body)
    return says(JSON.stringify({ mistake: 'It only talks.', text: `Rule ${++texts}.` }))
  }
  const sourcesOf = async (...args) => {
    const settings = { creator: null, candidates: 3, autonomy: 'propose' }
    const { run, events } = await bench({ sizes: tiny, script, settings })
    await run('evolve', ...args)
    return events().flatMap(({ source }) => source ?? [])
  }
  expect(await sourcesOf()).toEqual(['creator', 'rewriter', 'rewriter'])
  expect(await sourcesOf('--proposer', 'creator')).toEqual(['creator', 'creator', 'creator'])
})

test('where every task is solved, the chooser offers a removal, and then runs out', async () => {
  const { run } = await bench({
    sizes: tiny,
    solver: () => SOLVED,
    settings: { candidates: null },
  })
  const { json } = await run('evolve', '--autonomy', 'propose', '--json')
  expect(json.pending).toMatchObject([{ title: 'Remove editor' }])
})

longTest('on a later night, Creator reads its own lessons and the measured effects', async () => {
  const summaries = []
  const script = (body) => {
    const { messages } = body
    if (!messages[1].content.startsWith('Improve the harness')) return scripted()(body)
    const step = messages.filter(({ role }) => role === 'assistant').length
    if (step === 1) summaries.push(messages.at(-1).content)
    const evidence = summaries.at(-1)?.match(/run-\d[\w-]+/)
    const steps = [
      calls('bash', { command: 'cat evidence/summary.md' }),
      calls('remember', { lesson: 'Advice alone is not followed.' }),
      calls('write_plugin', { id: 'tip', use: 'advice', config: { text: 'Take great care.' } }),
      calls('propose_mutation', { title: 'Tip', rationale: '.', prediction: '.', evidence }),
    ]
    return steps[step] ?? says('Proposed.')
  }
  const { run } = await bench({ sizes: tiny, script, settings: { creator: 'creator' } })
  await run('evolve')
  await run('evolve', '--continue', '--candidates', '1')
  expect(summaries[0]).not.toContain('Lessons')
  expect(summaries[1]).toMatch(/- Tip: .*; 0 points \(-\d+ to \+\d+\).*Lessons.*Advice alone/s)
})

longTest(
  'a new campaign first tries what paid in the home, unless that came of its held-out tasks',
  async () => {
    const swapped = { dev: 'test', gate: 'gate', test: 'dev' }
    const files = {
      'finish.ts': FINISHER,
      'finish.yaml': 'plugins: { finish: { use: ./finish.ts } }',
      'swapped.jsonl': jsonl(
        tasksOf(sizes).map((task) => ({ ...task, split: swapped[task.split] })),
      ),
    }
    const { run } = await bench({ sizes, files })
    await run('evolve', '--test-tasks', '1', '--try', 'finish.yaml')
    const firstOf = async (...args) => {
      const usual = ['--proposer', 'catalogue', '--candidates', '2', '--autonomy', 'propose']
      return (await run('evolve', ...usual, '--json', ...args)).json.pending[0].title
    }
    expect(await firstOf()).toBe('finish')
    expect(await firstOf('--may', 'replace')).not.toBe('finish')
    expect(await firstOf('--suite', 'swapped.jsonl', '--dev-tasks', '2')).not.toBe('finish')

    const { json } = await run('plugins', 'search', 'FINISH', '--json')
    expect(json.mutations[0]).toMatchObject({
      title: 'finish',
      measurements: [{ suite: expect.stringContaining('tasks'), effect: { losses: 0 } }],
    })
    expect(json.mutations[0].measurements[0].effect.gain).toBeGreaterThan(0.2)
    expect((await run('plugins', 'search', 'finish')).stdout).toMatch(
      /^finish\n.* points .* on tasks.*Refuse to finish with nothing changed.*not measured/s,
    )
  },
)
