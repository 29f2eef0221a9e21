import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { calls, jsonl, says, stored } from '../fixtures/command.fixture.ts'
import { bench, FENCED, git, SIZES, tasksOf } from '../fixtures/evolve.fixture.ts'
import { longTest } from '../fixtures/long.fixture.ts'

test('a campaign reverts an idle mutation, and keeps a real one once the sealed tasks confirm it', async () => {
  const { run, events, server, cwd } = await bench({
    choices: ['require-change', 'run-code-blocks'],
    env: { GIT_DIR: '/nowhere' },
  })
  const { json, stderr } = await run(
    'evolve',
    '--candidates',
    '2',
    '--tokens-per-point',
    '2',
    '--json',
  )
  expect(stderr).toMatch(
    /^Plan for campaign.*5,000,000 tokens.*wrote a code block that nothing ran/s,
  )
  expect(json).toMatchObject({
    candidates: [
      { id: 'c1', verdict: expect.stringMatching(/reverted|inconclusive/) },
      {
        id: 'c2',
        verdict: 'kept',
        reason: expect.stringMatching(
          /^Kept: .*sealed.* From \d+ pairs, its effect is about \+\d+ points/,
        ),
        effect: { gain: expect.toSatisfy((gain) => gain > 0.4) },
        outcome: 'it mended 3 of 3 among the failures that it cited, and 0 of 0 among the others.',
      },
    ],
    challenger: null,
    test: { tasks: 8, difference: 7 / 8, confirmed: true },
    looks: { taken: 1, alphaLeft: expect.closeTo(0.02) },
  })
  expect(git(json.champion, 'log', '--format=%s')).toBe(
    'Run code blocks found in replies\nSeed: minimal\n',
  )
  expect(git(json.champion, 'log', '-1', '--format=%b')).toMatch(/^Kept: .*Evidence: run-/s)
  expect(git(json.champion, 'show', 'rejected/c1')).toMatch(/\+ +use: require-change/)
  expect(git(json.champion, 'status', '--short')).toBe('')

  // Creator saw no held-out task, the test ran last, and both sides of a pair shared its first reply.
  expect(server.requests.filter((raw) => raw.includes('You improve')).join()).not.toMatch(
    /gate task|test task/,
  )
  const splits = events().flatMap(({ rollout }) => rollout?.split ?? [])
  expect(new Set(splits.slice(splits.indexOf('test')))).toEqual(new Set(['test']))
  const openings = server.bodies().filter(({ messages, tools }) => tools && messages.length === 2)
  const trials = events().flatMap(({ rollout }) =>
    rollout ? `${rollout.task} ${rollout.trial}` : [],
  )
  expect(openings).toHaveLength(new Set(trials).size)
  expect(json.spend.tokens).toBe(110 * server.requests.length)

  const { stdout } = await run('status')
  await run('run', 'my task 1', '--preset', /--preset (\S+)/.exec(stdout)[1])
  expect(existsSync(join(cwd, 'done'))).toBe(true)

  // The look outlasts its journal.
  rmSync(stored(cwd, 'journals')[0])
  const later = await run('evolve', '--plan', '--json')
  expect(later.json).toMatchObject({ status: 'paused', candidates: [], looks: { taken: 1 } })
  expect(later.json.forecast.power).toMatchObject({ pairs: 80 })
})

test('a gain on the search tasks alone is not kept, and is promoted only as a canary or when told', async () => {
  const solver = (split) => (split === 'test' ? says('No idea.') : FENCED)
  const { run } = await bench({
    solver,
    choices: ['run-code-blocks'],
    sizes: { ...SIZES, gate: 0 },
  })
  const { json } = await run('evolve', '--json')
  expect(json).toMatchObject({
    candidates: [{ verdict: 'provisional' }],
    champion: { isSeed: true },
    challenger: { parts: ['c1'], tasksToSettle: null },
    test: { tasks: 8, difference: 0, confirmed: false },
  })
  expect(git(json.champion, 'log', '--format=%s')).toBe('Seed: minimal\n')
  expect(readFileSync(json.challenger.path, 'utf8')).toContain('run-code-blocks')

  expect(await run('promote')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--canary'),
  })
  for (const flags of [['--canary', '20%'], ['--unconfirmed']]) {
    const { promotions, warnings } = (await run('promote', ...flags, '--json')).json
    expect(readFileSync(join(promotions.at(-1).folder, 'preset.yaml'), 'utf8')).toContain(
      'run-code-blocks',
    )
    expect(warnings[0]).toContain('did not confirm')
  }
})

test('too few sealed tasks stay sealed, and a further night with more of them confirms the challenger', async () => {
  const sizes = { ...SIZES, test: 2 }
  const { run, cwd, server } = await bench({ choices: ['run-code-blocks'], sizes })
  const first = (await run('evolve', '--json')).json
  expect(first).toMatchObject({
    candidates: [{ verdict: 'provisional' }],
    challenger: { heldBack: 'unlikely', tasksToSettle: expect.toSatisfy((tasks) => tasks > 5) },
    test: { tasks: 0, confirmed: false },
    looks: { taken: 0 },
  })
  expect(server.requests.join()).not.toContain('test task')
  expect((await run('evolve', '--continue', '--temperature', '1')).stderr).toContain(
    '--temperature stays as',
  )

  // One task that the search has run comes back as a sealed one, under another id.
  const renamed = (task) => (task.id === 'dev-2' ? { ...task, id: 'new', split: 'test' } : task)
  writeFileSync(join(cwd, 'tasks.jsonl'), jsonl(tasksOf({ ...sizes, test: 8 }).map(renamed)))
  const flags = [
    '--max-tokens',
    '50000',
    '--may',
    'remove',
    '--freeze',
    'prompt,tools,bash,editor,loop',
  ]
  const { json } = await run('evolve', '--continue', first.id, ...flags, '--json')
  expect(json).toMatchObject({
    id: first.id,
    candidates: [{ verdict: 'kept', effect: { pairs: first.candidates[0].effect.pairs } }],
    budget: { tokens: first.spend.tokens + 50_000 },
    test: { planned: 8, tasks: 8, confirmed: true },
  })
})

longTest(
  'a budget that buys no candidate says so, leaves the test sealed, and can be raised',
  async () => {
    const { run, server } = await bench({
      solver: () => FENCED,
      choices: ['run-code-blocks'],
      sizes: { ...SIZES, test: 1 },
    })
    const { status, stdout } = await run('evolve', '--max-tokens', '500')
    expect([status, stdout]).toEqual([1, expect.stringMatching(/paused.*larger --max-tokens/)])
    expect(server.requests.join()).not.toContain('test task')
    expect(110 * server.requests.length).toBeLessThanOrEqual(500)
    const { json } = await run('resume', '--max-tokens', '100000', '--json')
    expect(json).toMatchObject({ status: 'completed', candidates: [{ verdict: 'provisional' }] })
  },
)

test('the hours are a hard cap, also for a rollout that hangs', async () => {
  const { run } = await bench({ solver: () => new Promise(() => {}) })
  const { json } = await run('evolve', '--max-hours', '0.0005', '--json')
  expect(json).toMatchObject({ status: 'paused', test: null })
})

test('a model that refuses every request stops the campaign, with the test still sealed', async () => {
  const solver = () => ({ status: 400, body: { error: { message: 'Invalid schema' } } })
  const { run, server } = await bench({ solver })
  const { status, stderr } = await run('evolve')
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/nothing to learn from.*Invalid schema/s),
  ])
  expect(server.requests.join()).not.toContain('test task')
})

test('it can diagnose only', async () => {
  const { run, server } = await bench()
  expect((await run('evolve', '--autonomy', 'diagnose')).stdout).toMatch(
    /3 wrote a code block that nothing ran/,
  )
  expect(server.requests.join()).not.toMatch(/You improve|gate task|test task/)
})

test.each([
  ['its model alone', { extends: 'minimal' }, ['untried-assert', 'wrong-result']],
  [
    'a plugin that runs the assert',
    { extends: 'minimal', plugins: { retry: { use: 'retry-on-asserts', config: { retries: 1 } } } },
    ['repeat', 'wrong-result'],
  ],
  [
    'a program that asks no model',
    { plugins: { loop: { use: 'outside-agent', config: { command: 'echo Done.' } } } },
    ['unseen'],
  ],
])('the diagnosis is true of a harness with %s', async (_, preset, symptoms) => {
  const instruction = (task) => `${task.instruction}: write f.py.\nassert f(1) == 2`
  const tasks = tasksOf(SIZES).map((task) => ({ ...task, instruction: instruction(task) }))
  const { run, events } = await bench({
    solver: () => calls('bash', { command: 'touch f.py' }),
    files: { 'tasks.jsonl': jsonl(tasks), 'preset.yaml': JSON.stringify(preset) },
  })
  await run('evolve', '--autonomy', 'diagnose', '--preset', 'preset.yaml')
  const { diagnosis } = events().find(({ type }) => type === 'incumbent/diagnosed')
  expect(diagnosis.groups.map(({ symptom }) => symptom)).toEqual(symptoms)
})

longTest('it can wait for a person before each trial, and before it keeps', async () => {
  const { run, server } = await bench({
    choices: ['require-change', 'run-code-blocks'],
  })
  const asked = async (...args) =>
    (await run(...args, '--json')).json.pending.map(({ id, question }) => `${id} ${question}`)

  expect(await asked('evolve', '--autonomy', 'propose', '--candidates', '2')).toEqual([
    'c1 try',
    'c2 try',
  ])
  expect((await run('approve', 'c9')).stderr).toContain('Waiting: c1, c2')
  await run('reject', 'c1', '--comment', 'Too blunt.')
  await run('approve', 'c2')
  expect(await asked('resume')).toEqual(['c2 keep'])
  const { json } = await run('status', '--json')
  expect(json).toMatchObject({ status: 'waiting', champion: { isSeed: true }, test: null })
  expect(json.candidates).toMatchObject([
    { verdict: 'reverted', reviews: [{ comment: 'Too blunt.' }] },
  ])

  expect(server.requests.join()).not.toContain('test task')

  await run('approve', 'c2')
  const paid = server.requests.filter((raw) => raw.includes('gate task')).length
  expect((await run('resume', '--json')).json.candidates[1].verdict).toBe('kept')
  expect(server.requests.filter((raw) => raw.includes('gate task'))).toHaveLength(paid)
})

test.each([
  [['--freeze', 'lop'], 'has no entry "lop"'],
  [['--may', 'add,delete'], '--may'],
  [['--pin', 'dev-99'], 'has no task "dev-99"'],
  [['--evidence', 'run-1'], 'holds no run "run-1"'],
  [['--try', 'cut.yaml', '--may', 'add'], 'it would remove "editor"'],
  [['--continue'], 'holds no campaign'],
  [['--try', 'tasks.jsonl'], 'tasks.jsonl'],
])('%j is refused before anything is spent', async (args, message) => {
  const { run, server } = await bench({ files: { 'cut.yaml': 'plugins: { editor: false }' } })
  const { status, stderr } = await run('evolve', ...args)
  expect([status, stderr, server.requests]).toEqual([2, expect.stringContaining(message), []])
})
