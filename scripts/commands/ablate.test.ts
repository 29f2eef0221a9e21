import { readFileSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { sum } from '../../evals/statistics/index.ts'
import {
  calls,
  eventsIn,
  folderWith,
  modelServer,
  says,
  stored,
  theseus,
} from '../fixtures/command.fixture.ts'
import { rolloutsIn, suite } from '../fixtures/eval.fixture.ts'
import { longTest } from '../fixtures/long.fixture.ts'

const ABLATE = ['ablate', '--suite', 'tasks.jsonl', '--json']
const SINGLY = [...ABLATE, '--one-at-a-time']
const advice = (text) => `{ use: advice, config: { text: ${text} is the word } }`

/** Solves a task if the system prompt is as `solves` likes it. */
const planted = (solves) =>
  modelServer(({ messages: [system, ...rest] }) => {
    const prompt = system.role === 'system' ? system.content : ''
    const [task, ...steps] = system.role === 'system' ? rest : [system, ...rest]
    return steps.length === 0 && solves(prompt, Number(task.content))
      ? calls('bash', { command: 'touch done' })
      : says('Done.')
  })

const numbered = (count) => suite(...Array.from({ length: count }, (_, index) => `${index}`))

test('random halves find two components that need each other, and a resume pays for nothing twice', async () => {
  const { env } = await planted((prompt) => /Lock.*Key/s.test(prompt))
  const cwd = folderWith({
    ...numbered(32),
    'p.yaml': `extends: minimal
plugins: { lock: ${advice('Lock')}, key: ${advice('Key')}, spare: ${advice('Spare')} }`,
  })
  const args = [...ABLATE, '--preset', 'p.yaml', '--without', 'lock,key,spare']
  const cut = await theseus([...args, '--max-tokens', '2000'], { cwd, env })
  expect(cut.json).toMatchObject({ status: 'unfinished', design: 'halves' })

  const { json } = await theseus(['resume', '--max-tokens', '1e6', '--json'], { cwd, env })
  expect(json).toMatchObject({
    status: 'completed',
    base: 'p',
    components: [{ finding: 'helps' }, { finding: 'helps' }, { finding: 'unclear', fired: null }],
    interactions: [{ pair: ['lock', 'key'], effect: expect.closeTo(1) }],
  })
  const sides = rolloutsIn(cwd).filter(({ preset }) => preset.includes('half'))
  const scored = sides.filter(({ outcome }) => outcome !== 'error')
  expect(scored).toHaveLength(64)
  expect(sum(sides.map((it) => it.billedTokens))).toBe(110 * sum(scored.map((it) => it.steps)))

  const shown = async (...args) => (await theseus(args, { cwd })).stdout
  expect(await shown('status')).toMatch(/on average over mixes.*lock and key do more together/s)
  expect(JSON.parse(await shown('scoreboard', json.id, '--json')).boards[0].rows).toHaveLength(2)
})

test('no half lacks what a component needs, or holds two that do not load together', async () => {
  const { env } = await planted(() => true)
  const tool = `{ name: 'same', description: '', parameters: z.object({}), run: () => '' }`
  const clashing = `import { z } from 'theseus-workbench/plugin'
export default { name: 't', inject: ['tools'], setup(ctx) { ctx.tools.register(${tool}) } }`
  const cwd = folderWith({
    ...numbered(4),
    'store.ts': `export default { name: 's', setup(ctx) { ctx.provide('store', {}) } }`,
    'user.ts': `export default { name: 'u', inject: ['store'], setup() {} }`,
    ...{ 'one.ts': clashing, 'two.ts': clashing },
  })
  const { json } = await theseus([...ABLATE, '--add', 'user.ts,store.ts,one.ts,two.ts'], {
    cwd,
    env,
  })
  expect(json).toMatchObject({ presets: [{ passed: 4 }, { passed: 4 }], passedOver: [] })
  expect(json.components[0]).toMatchObject({ name: 'user', along: [], needs: ['store'] })
  const { draws } = eventsIn(stored(cwd, 'journals')[0])[0].plan.ablation.halves
  expect(draws.join(' ')).toMatch(/^((aa|bb|-[ab])(ab|ba|-[ab]|[ab]-) ?){4}$/)
  expect(draws.join(' ')).toMatch(/^-| -/)
  expect(draws.join(' ')).toMatch(/\S\S\S?-/)
})

test('one at a time, the helpful, the harmful and the idle component are found, and the slimmest preset is written', async () => {
  const { env } = await planted((prompt, task) =>
    task % 2 ? prompt.includes('Hint') : !prompt.includes('Noise'),
  )
  const cwd = folderWith({
    ...numbered(16),
    'p.yaml': `extends: minimal
plugins: { hint: ${advice('Hint')}, noise: ${advice('Noise')}, repeats: { use: break-repeats } }`,
  })
  const { json, status } = await theseus(
    [...SINGLY, '--preset', 'p.yaml', '--without', 'hint,noise,repeats,tools', '--out', 'slim'],
    { cwd, env },
  )
  expect(status).toBe(0)
  expect(json.components).toMatchObject([
    { name: 'hint', finding: 'helps', effect: 0.5, fired: 1 },
    { name: 'noise', finding: 'harms', effect: -0.5, fired: 1 },
    { name: 'repeats', finding: 'idle', effect: 0, fired: 0, tokens: { change: 0 } },
  ])
  expect(json).toMatchObject({
    selfDivergence: 0,
    passedOver: [{ name: 'tools', reason: 'loop cannot run without it' }],
  })
  expect(json.slimmest.tried).toMatchObject([{ dropped: ['noise', 'repeats'], shown: true }])
  const written = parse(readFileSync(`${cwd}/slim/preset.yaml`, 'utf8'))
  expect(Object.keys(written.plugins)).toEqual([
    'prompt',
    'tools',
    'bash',
    'editor',
    'loop',
    'hint',
  ])
  expect((await theseus(['status'], { cwd })).stdout).toMatch(
    /hint +│ helps.*lacks noise, repeats/s,
  )

  // Once the user has made the folder their own, the preset goes to the home.
  writeFileSync(`${cwd}/slim/preset.yaml`, 'extends: standard')
  const again = await theseus(['resume', '--json'], { cwd, env })
  expect(again.json.slimmest.path).toContain('.theseus/presets/')
  expect(readFileSync(`${cwd}/slim/preset.yaml`, 'utf8')).toBe('extends: standard')
})

longTest(
  'two components that only help together are found as a pair, from an empty prompt',
  async () => {
    const { env, bodies } = await planted(
      (prompt) => prompt.includes('Lock') && prompt.includes('Key'),
    )
    const cwd = folderWith({
      ...numbered(16),
      'more.yaml': `plugins: { lock: ${advice('Lock')}, key: ${advice('Key')} }`,
    })
    const { json } = await theseus(
      [...SINGLY, '--empty-prompt', '--add', 'more.yaml', '--pairs', 'lock+key'],
      { cwd, env },
    )
    expect(bodies()[0].messages[0].role).toBe('user')
    expect(json.components.map(({ name, finding }) => `${name} ${finding}`)).toEqual([
      'lock unclear',
      'key unclear',
      'prompt unclear',
    ])
    expect(json.interactions[0].effect).toBe(1)
    expect(json.interactions[0].interval[0]).toBeGreaterThan(0)
    expect(json.slimmest).toMatchObject({ tried: [{ shown: false, difference: -1 }], dropped: [] })
  },
)

longTest('what needs another component comes and goes with it, by name', async () => {
  const { env } = await planted(() => true)
  const cwd = folderWith({
    ...numbered(1),
    'store.ts': `export default { name: 's', setup(ctx) { ctx.provide('store', {}) } }`,
    'user.ts': `export default { name: 'u', inject: ['store'], setup() {} }`,
    'p.yaml': 'extends: minimal\nplugins: { store: { use: ./store.ts }, user: { use: ./user.ts } }',
  })
  const components = async (...args) =>
    (await theseus([...SINGLY, ...args], { cwd, env })).json.components
  expect(await components('--preset', 'p.yaml', '--without', 'store,bash,editor')).toMatchObject([
    { name: 'store', along: ['user'] },
    { name: 'bash', called: 1 },
    { name: 'editor', called: 0 },
  ])
  expect(await components('--add', 'user.ts,store.ts,script-loop,persistent-bash')).toMatchObject([
    { name: 'user', along: ['store'] },
    { name: 'store', along: [] },
    { name: 'script-loop', fired: 1 },
    { name: 'persistent-bash' },
  ])
})

test.each([
  [['--without', 'plan'], 'minimal has no entry "plan"'],
  [['--add', 'plann'], '"plann" is no preset, no file, and none of'],
  [['--pairs', 'bash+loop'], 'must be two of these, joined by +: prompt, bash, editor'],
])('ablate %j is refused before anything is spent', async (args, message) => {
  const { status, json } = await theseus([...ABLATE, ...args], { cwd: folderWith(numbered(1)) })
  expect([status, json.error]).toEqual([2, expect.stringContaining(message)])
})
