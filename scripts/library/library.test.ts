import { execFile } from 'node:child_process'
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { packageFile } from '../../trajectories/base/package-files.ts'
import { folderWith, theseus } from '../fixtures/command.fixture.ts'
import { bench, FENCED, SOLVED, scripted } from '../fixtures/evolve.fixture.ts'
import { evaluate, evolve, resume, TheseusError } from './index.ts'

const run = promisify(execFile)
const EXAMPLE = packageFile('examples/four-jobs.mjs')
const envFor = (server) => ({ OPENAI_API_KEY: '', ...server.env })

test('the example runs a campaign, an ablation, a scoreboard and an export', async () => {
  const { cwd, server } = await bench({
    choices: ['run-code-blocks'],
    solver: () => FENCED,
  })
  const env = { ...process.env, ...envFor(server) }
  const { stdout } = await run(process.execPath, [EXAMPLE, 'tasks.jsonl'], { cwd, env })
  expect(stdout).toMatch(/Kept: .*\nThe sealed test confirms a gain/)
  expect(stdout).toMatch(/run-code-blocks: \w+\n(.*\n)*.*standard.*\n\d+ rows are in solved.jsonl/)
  expect(readFileSync(join(cwd, 'solved.jsonl'), 'utf8')).toContain('touch done')
})

test('its types hold for the example, and need no other package', async () => {
  const cwd = folderWith({ 'node.d.ts': 'declare const process: { argv: string[] }' })
  for (const part of ['package.json', 'dist/types'])
    cpSync(packageFile(part), join(cwd, 'node_modules/theseus-workbench', part), {
      recursive: true,
    })
  cpSync(EXAMPLE, join(cwd, 'example.mjs'))
  const flags = '--noEmit --strict --allowJs --checkJs --module preserve example.mjs node.d.ts'
  const checked = await run(packageFile('node_modules/.bin/tsc'), flags.split(' '), { cwd }).catch(
    (error) => error,
  )
  expect(checked.stdout).toBe('')
})

test('an eval that is aborted can be resumed', async () => {
  const stopper = new AbortController()
  let replies = 0
  const solver = () => {
    if (++replies === 3) stopper.abort(new Error('Enough.'))
    return SOLVED
  }
  const { cwd, server } = await bench({ script: scripted({ solver }) })
  const here = { cwd, env: envFor(server) }
  await expect(evaluate({ ...here, split: 'dev', signal: stopper.signal })).rejects.toThrow(
    'Enough.',
  )
  expect((await theseus(['status', '--json'], { cwd })).json.status).toBe('unfinished')
  expect(await resume(here)).toMatchObject({ status: 'completed', presets: [{ passed: 4 }] })
})

test('a function proposes, is needed again to resume, and hears the effects on a further night', async () => {
  const { cwd, server } = await bench({ solver: () => FENCED })
  const here = { cwd, env: envFor(server) }
  const fails = () => Promise.reject(new RangeError('Not yet.'))
  await expect(evolve({ ...here, propose: fails })).rejects.toThrow(RangeError)
  await expect(resume(here)).rejects.toThrow(/with `propose`/)

  const briefs = []
  const answers = [
    { title: 'Run blocks', plugins: { blocks: { use: 'run-code-blocks' } } },
    { plugins: {} },
  ]
  const propose = (brief) => answers[briefs.push(brief) - 1]
  const first = await resume({ ...here, propose })
  expect(first.candidates).toMatchObject([{ title: 'Run blocks', verdict: 'kept' }])
  expect(briefs[0].runs[1]).toMatchObject({ transcript: expect.stringContaining('dev task') })

  const second = await evolve({ ...here, propose, continue: first.id, candidates: 3 })
  expect(second.candidates[1].reason).toMatch(/^Invalid: the answer of propose: "title"/)
  expect([second.id, briefs.length]).toEqual([first.id, 3])
  expect(briefs[1].earlier[0].effect.gain).toBeGreaterThan(0.2)
  expect(JSON.stringify(briefs)).not.toMatch(/gate task|test task/)
})

test.for([
  [{ suite: '--none.jsonl' }, 'bad-input', '--none.jsonl'],
  [{ trials: 0 }, 'bad-input', 'trials'],
  [{ trails: 2 }, 'bad-input', '--trails'],
  [{}, 'unavailable', '127.0.0.1'],
])('%o is refused as %s', async ([options, kind, cause]) => {
  const { cwd, server } = await bench()
  server.close()
  const error = await evaluate({ cwd, env: envFor(server), ...options }).catch((error) => error)
  expect(error).toBeInstanceOf(TheseusError)
  expect(error).toMatchObject({ kind, message: expect.stringContaining(cause) })
})
