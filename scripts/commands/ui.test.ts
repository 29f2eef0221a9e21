import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { expect, inject, test } from 'vitest'
import { serving, useBrowser } from '../../reports/web/browser.fixture.ts'
import { LAYOUT } from '../../runtime/agent-files/agent.fixture.ts'
import { bash } from '../fixtures/agent.fixture.ts'
import {
  eventsIn,
  folderWith,
  jsonl,
  modelServer,
  says,
  stored,
  theseus,
} from '../fixtures/command.fixture.ts'
import { bench } from '../fixtures/evolve.fixture.ts'
import { longTest } from '../fixtures/long.fixture.ts'

const open = useBrowser()

const MARKUP = '</script><img src="data:," onerror="throw new Error(`It ran.`)">'

const tasks = (sizes) =>
  jsonl(
    Object.entries(sizes).flatMap(([split, size]) =>
      Array.from({ length: size }, (_, n) => ({
        ...{ id: `${split}-${n}`, split, verify: 'test -f done' },
        instruction: `Make done (${split}).`,
        // Without it they would be copies, and count as one.
        env: { TASK: `${split}-${n}` },
      })),
    ),
  )

/** It writes the right command, but never as a call. */
const fenced = ({ messages }) =>
  says(messages.length > 2 ? 'Done.' : `${MARKUP}\n\`\`\`sh\ntouch done\n\`\`\``)

const BAD_KEY = { status: 401, body: { error: { message: 'Incorrect API key' } } }

/** A model that can be made to hang on the requests that fit `holds`, or to reject the key. */
async function pausable(script) {
  const gate = { holds: () => false, rejects: false }
  const server = await modelServer((body) =>
    gate.rejects ? BAD_KEY : gate.holds(body) ? new Promise(() => {}) : script(body),
  )
  return Object.assign(gate, server)
}

const PATCH = JSON.stringify({
  title: 'Run fenced code',
  rationale: `The model writes commands as text. ${MARKUP}`,
  prediction: 'Every task passes.',
  plugins: { blocks: { use: 'run-code-blocks' } },
})

test('a morning: read a mutation’s effect, approve it, see the seal open, take it back, and search on', async () => {
  const server = await pausable(fenced)
  const cwd = folderWith({
    'tasks.jsonl': tasks({ dev: 3, gate: 5, test: 8 }),
    'patch.json': PATCH,
  })
  const options = { cwd, env: server.env }
  const terms = '--suite tasks.jsonl --try patch.json --max-tokens 900000 --autonomy ask'.split(' ')
  const [, { url, ask }] = await Promise.all([
    theseus(['evolve', ...terms], options),
    serving(options, ['--model', 'scripted']),
  ])
  const { page, follow, press, shows, card } = await open(url)

  await shows('It is waiting for your answer.', card('Brief'))
  await shows('Challenger, estimated', card('Brief'))
  await shows('estimates from the data that chose them', card('Effects of the mutations'))
  await shows('Tokens spent', card('Estimated gain against spend'))
  await follow(/Run fenced code/)
  await shows(MARKUP, card('Prediction against outcome'))
  await shows('use: run-code-blocks', card('The change'))
  await shows(/which won \d+ and lost 0/, card('Its effect'))

  await follow(/^won dev-/)
  await shows('minimal (c1) passed')
  await shows('They first part in step 1, at the reply.')
  await shows('→ bash {"command":"touch done')
  expect(await page.locator('img').count()).toBe(0)

  await page.goBack()
  await page.getByLabel('Comment').fill('--help me sleep')
  await press('Approve')
  await shows('the review said yes: --help me sleep')

  await follow('The campaign')
  await shows('Your answers take effect when you resume it.', card('Brief'))
  await shows('approved', card('Effects of the mutations'))

  server.rejects = true
  await press('Budget…')
  await page.getByLabel('Budget in tokens').fill('2000000')
  await page.getByRole('dialog').getByRole('button', { name: 'Resume' }).click()
  await shows(/It is waiting, and will try again.*rejected the key/, card('Brief'))
  await shows('campaign: waiting to try again')
  await shows('at most 2,000,000 tokens', card('Plan'))

  // The test has begun, and hangs halfway.
  server.holds = ({ messages }) => messages.length > 2 && messages[1].content.includes('(test)')
  server.rejects = false
  const sealedRun = () =>
    stored(cwd, 'runs').find((path) =>
      /"split":"test".*run\/ended/s.test(readFileSync(path, 'utf8')),
    )
  await expect.poll(sealedRun, { timeout: 30_000 }).toBeDefined()
  const id = /run-[\w-]+(?=\.jsonl)/.exec(sealedRun())[0]
  expect(await ask('run', { id })).toEqual({ error: expect.stringContaining('sealed') })
  expect(await ask('verification', { id })).toBeNull()
  expect(await ask('runs', { text: '(test)' })).toMatchObject({ matching: 0 })
  await press('Pause')
  await shows('It is paused.')

  server.holds = () => false
  await press('Resume')
  await shows(/The claim: the champion beats the seed by at least \d+/, card('Brief'))
  await shows('+100 points', card('Brief'))
  await expect.poll(() => ask('run', { id })).toMatchObject({ task: { split: 'test' } })

  await press('Promote…')
  await press('Promote')
  await shows('Without --preset, run and chat use')
  await page.keyboard.press('Escape')
  await follow(/Run fenced code/)
  await press('Take out…')
  await press('Take out')
  await shows('Taken out: it was in the champion', card('Verdict'))
  await follow('The campaign')
  await shows('You have taken out c1, so the champion is the seed again.', card('Brief'))
  await shows('The promoted preset, which run and chat use, still holds c1.', card('Brief'))
  expect(await card('Brief').textContent()).not.toMatch(/confirms|Champion, on the sealed test/)

  if (inject('isLong')) {
    await press('Continue…')
    await press('Continue')
    await shows('Plan for night 2', card('Plan'))
    await shows('Nothing was shown to help.', card('Brief'))
    // The dialog is still open if the night ended before the page saw it run.
    await page.keyboard.press('Escape')
  }
  await follow('Control')
  await shows('still holds c1.', card('Promotion'))
  await press('Undo')
  await shows('run and chat use standard.', card('Promotion'))
})

test('an eval that is started in the page keeps its caps, outlives the server, and can be searched and exported', async () => {
  let release = () => {}
  const released = new Promise((resolve) => (release = resolve))
  const script = ({ messages }) =>
    messages.length > 2 ? says('Done.') : bash(`echo nee${'""'}dle; touch done`)
  const server = await modelServer((body) => released.then(() => script(body)))
  const cwd = folderWith({
    'my tasks.jsonl': tasks({ dev: 2 }),
    'prices.yaml': 'scripted: { input: 1, output: 1 }',
  })
  const options = { cwd, env: { ...server.env, HOME: folderWith() } }

  const first = await serving(
    options,
    '--max-usd 0.05 --run-steps 7 --prices prices.yaml'.split(' '),
  )
  const before = await open(first.url)
  await before.shows('No campaign yet')
  await before.follow('Control')
  await before.page.getByLabel('What to start').selectOption('eval')
  await before.page.getByLabel('Suite').fill('my tasks.jsonl')
  await before.page.reload()
  await before.page.getByRole('button', { name: 'Start' }).dblclick()
  await before.shows('0 of 2 rollouts')
  await first.ask('launch', { command: 'eval', options: { suite: 'my tasks.jsonl' } })
  expect(await first.ask('jobs')).toHaveLength(1)
  const [{ plan }] = eventsIn(stored(cwd, 'journals')[0])
  expect(plan).toMatchObject({ budget: { usd: 0.05 }, limits: { steps: 7 } })
  await before.follow('Scoreboard')
  await before.shows('This eval has not finished')
  expect(await first.stop()).toMatchObject({ status: 0 })
  await before.shows('The server does not answer.')
  release()

  const { url } = await serving(options)
  const { page, follow, press, shows, card } = await open(
    `${url}#/scoreboard?id=${plan.id.slice(-8)}`,
  )
  await shows('100% (20 to 100)')
  await follow('Trajectories')
  // The next key comes while the address is changing for the last.
  await page.evaluate(() =>
    addEventListener('hashchange', () => document.execCommand('insertText', false, ' thing'), {
      once: true,
      capture: true,
    }),
  )
  await page.getByRole('searchbox').fill('no such')
  await page.waitForURL(/text=no\+such\+thing/)
  await shows('None of 2 runs matches.')
  expect(await page.getByRole('searchbox').inputValue()).toBe('no such thing')
  await page.getByRole('searchbox').fill('NEEDLE')
  await follow(/^[0-9a-f]{8}$/)
  await page.getByRole('link', { name: /^Step 1/ }).press('ArrowDown')
  await shows('bash provides the tool bash', card('What the model saw in step 2'))
  await page.reload()
  await shows('needle', card('What the model saw in step 2'))

  await page.goto(`${url}#/sql?sql=SELECT run FROM runs`)
  await page.getByLabel('SQL').fill('SELECT 1')
  await follow(/^run-/)
  await card('Ending').waitFor()
  await page.goBack()
  expect(await page.getByLabel('SQL').inputValue()).toBe('SELECT 1')

  await follow('Control')
  await page.getByLabel('What to export').selectOption('export')
  await page.getByLabel('File', { exact: true }).fill('~/rows.jsonl')
  await theseus(['eval', '--suite', 'my tasks.jsonl', '--tasks', '1'], options)
  await shows('1 of 1 rollout')
  await press('Export')
  const path = join(options.env.HOME, 'rows.jsonl')
  await shows(`to ${path}.`, card('Export'))
  const downloading = page.waitForEvent('download')
  await card('Export').getByLabel('Download rows.jsonl').press('Enter')
  expect(readFileSync(await (await downloading).path(), 'utf8')).toBe(readFileSync(path, 'utf8'))
})

longTest(
  "an outside agent's result is written once its diff is seen, and can be undone",
  async () => {
    const command = 'if grep -q Finish AGENTS.md; then touch done; fi'
    const plugins = {
      loop: { use: 'outside-agent', config: { command } },
      files: { use: 'agent-files', config: LAYOUT },
    }
    const { cwd, options, run } = await bench({
      files: {
        'tiny.yaml': JSON.stringify({ plugins }),
        'repo/AGENTS.md': 'Be brief.\n',
        'rule.yaml':
          'plugins: { rule: { use: agent-section, config: { text: Finish the work. } } }',
      },
    })
    const read = () => readFileSync(join(cwd, 'repo/AGENTS.md'), 'utf8')
    await run('preset', 'repo', '--agent', 'tiny.yaml')
    await run('evolve', '--preset', 'my-tiny.yaml', '--try', 'rule.yaml')
    const { page, follow, press, shows, card } = await open((await serving(options)).url)

    await shows('To write the champion to your repository', card('Brief'))
    await press('Promote…')
    await press('Show the diff')
    await shows('+Finish the work.')
    expect(read()).toBe('Be brief.\n')
    await press('Write it')
    await shows('Changed 1 file')
    expect(read()).toContain('Finish the work.')
    await page.keyboard.press('Escape')

    await run('revert', 'c1')
    await shows(/What was written to .*repo still holds c1/, card('Brief'))
    await follow('Control')
    await shows(/Undo takes back what campaign-.* wrote to .*repo/, card('Promotion'))
    await press('Undo')
    await expect.poll(read).toBe('Be brief.\n')
  },
)

test('the server answers only its own page with the token, and SQL reaches no other file', async () => {
  const cwd = folderWith({ 'private.csv': 'word\nswordfish\n', 'outside.jsonl': '' })
  const { origin, headers, ask } = await serving({ cwd })
  async function statusWith(headers) {
    const sent = request(`${origin}/api/works`, { method: 'POST', headers }).end('{}')
    return (await once(sent, 'response'))[0].resume().statusCode
  }
  const tries = [
    headers,
    {},
    { authorization: 'Bearer guess' },
    { ...headers, host: 'localhost.example' },
    { ...headers, origin: 'http://localhost.example' },
    { ...headers, origin: 'null' },
  ]
  expect(await Promise.all(tries.map(statusWith))).toEqual([200, 401, 401, 403, 403, 403])
  expect(origin).toMatch(/^http:\/\/127\.0\.0\.1:/)

  const refusal = (words) => ({ error: expect.stringMatching(words) })
  expect(await ask('sql', { sql: 'FROM range(1000)' })).toMatchObject({ isCut: true })
  expect(await ask('sql', { sql: `FROM '${cwd}/private.csv'` })).toEqual(refusal(/Permission/))
  expect(await ask('sql', { sql: `COPY (SELECT 1) TO '${cwd}/private.csv'` })).toEqual(
    refusal(/one query/),
  )
  expect(await ask('run', { id: '../../outside' })).toEqual(refusal(/is no id/))
  expect(await ask('download', { path: `${cwd}/private.csv` })).toEqual(refusal(/not exported/))
  expect(await ask('launch', { command: 'run' })).toEqual(refusal(/command/))
  expect(await ask('launch', { command: 'eval', options: { home: cwd } })).toEqual(
    refusal(/may not give/),
  )
})

test('the example is a labelled recording of a campaign, and can start nothing', async () => {
  const cwd = folderWith()
  const { url, ask } = await serving({ cwd }, ['--example'])
  const { follow, shows, card } = await open(url)
  await shows('A recording')
  await shows('approved', card('Effects of the mutations'))
  await follow('Ablation')
  await shows('← harms')
  await follow('Patrol')
  await shows('Examples:', card('Patterns'))
  expect(await ask('launch', { command: 'eval' })).toEqual({
    error: expect.stringContaining('cannot'),
  })
  expect(existsSync(join(cwd, '.theseus'))).toBe(false)
})
