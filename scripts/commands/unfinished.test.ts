import { expect, test } from 'vitest'
import { eventsIn, folderWith, modelServer, stored, theseus } from '../fixtures/command.fixture.ts'
import { EVAL, obey, suite } from '../fixtures/eval.fixture.ts'
import { bench } from '../fixtures/evolve.fixture.ts'

const SMALL = { dev: 2, gate: 0, test: 1 }
const refusal = (status, message) => ({ status, body: { error: { message } } })

test('errors count as no pass for --fail-under', async () => {
  const { env } = await modelServer((body) =>
    body.messages[1].content === 'touch done' ? obey(body) : refusal(418, 'Who knows why.'),
  )
  const cwd = folderWith(suite('touch done', 'ls', 'pwd'))
  const args = [...EVAL, '--fail-under', '90%', '--retries', '0']
  expect(await theseus(args, { cwd, env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('passes 33.33%, if its 2 errors count as no pass'),
    json: { presets: [{ passed: 1, errors: 2 }] },
  })
})

test('an eval waits for an empty account to be filled, if it is told to', async () => {
  const { env, requests } = await modelServer((body) =>
    requests.length === 3 ? refusal(402, 'Insufficient Balance') : obey(body),
  )
  const cwd = folderWith(suite('touch done', 'touch done # too'))
  const args = [...EVAL, '--wait-minutes', '1', '--concurrency', '1']
  expect(await theseus(args, { cwd, env })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('Looking again'),
    json: { presets: [{ passed: 2, errors: 0 }], spend: { tokens: 440 } },
  })
})

test('an eval stops when its hours are spent, and scores nothing that they cut short', async () => {
  const { env } = await modelServer(() => new Promise(() => {}))
  const cwd = folderWith(suite('touch done'))
  expect(await theseus([...EVAL, '--max-hours', '0.0002'], { cwd, env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--max-hours N'),
    json: { status: 'unfinished', missing: 1 },
  })
})

test('a campaign whose proposer fails every time says so, with status 1', async () => {
  const { run } = await bench({ sizes: SMALL })
  const command = 'echo Not logged in; exit 3'
  const { status, stdout } = await run('evolve', '--candidates', '2', '--proposer-command', command)
  expect(status).toBe(1)
  expect(stdout).toMatch(/The proposer failed every time.*Not logged in/)
  expect(stdout).not.toContain('Nothing was shown to help')
})

test("a candidate's runs bear its name, and the seed's their own", async () => {
  const { run, cwd, events } = await bench({ sizes: SMALL, choices: ['run-code-blocks'] })
  await run('evolve')
  const names = new Map(
    stored(cwd, 'runs')
      .map(eventsIn)
      .map(([{ id, preset }]) => [id, preset]),
  )
  const pairs = events().flatMap(({ rollout, stage, candidate = 'seed' }) =>
    rollout && stage === 'screen' ? `${candidate}: ${names.get(rollout.id)}` : [],
  )
  expect(new Set(pairs)).toEqual(new Set(['c1: minimal (c1)']))
  expect(names.get(events().find(({ rollout }) => rollout).rollout.id)).toBe('minimal')
})
