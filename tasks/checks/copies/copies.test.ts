import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { drawTasks } from '../../../evolver/planning/tasks.ts'
import { folderWith, jsonl } from '../../../scripts/fixtures/command.fixture.ts'
import { bench, FENCED } from '../../../scripts/fixtures/evolve.fixture.ts'
import { digest } from '../../../trajectories/base/random.ts'
import { unitsOf } from '../../splits.ts'
import { loadSuite } from '../../suite.ts'
import { neighbours, wordingOf } from './wording.ts'

const load = (tasks) => {
  const named = tasks.map((task, n) => ({ id: `t${n}`, ...task }))
  return loadSuite(join(folderWith({ 't.jsonl': jsonl(named) }), 't.jsonl'))
}
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n))
/** Words that no other `n` shares. */
const words = (n, count) =>
  many(count, (at) =>
    digest(n, at)
      .slice(0, 8)
      .replace(/\d/g, (digit) => 'ghijklmnop'[digit]),
  ).join(' ')

const SUM = {
  instruction: 'Write the sum of the numbers in n.txt to out.txt.',
  files: { 'n.txt': '2\n3\n' },
  tests: { want: '5\n' },
  verify: 'cmp out.txt /tests/want',
}
const TEMPLATE = words('template', 120)
const PROJECT = { 'lib.py': words('project', 300) }

test.each([
  ['a new id', () => SUM],
  ['a group and a split of its own', (n) => ({ ...SUM, group: n, split: n % 2 ? 'dev' : 'gate' })],
  [
    'other case and spacing',
    (n) => ({ ...SUM, instruction: SUM.instruction.toUpperCase().replace(' ', ' '.repeat(n + 1)) }),
  ],
  [
    'a number at the end',
    (n) => ({ instruction: `Write 42 to out.txt. (copy ${n})`, verify: 'grep -q 42 out.txt' }),
  ],
  ['other words at the end', (n) => ({ ...SUM, instruction: `${SUM.instruction} ${words(n, 3)}` })],
  [
    'another word in the middle',
    (n) => ({ ...SUM, instruction: `${TEMPLATE} ${words(n, 1)} ${SUM.instruction}` }),
  ],
  [
    'comments',
    (n) => ({
      ...SUM,
      instruction: `${n}. ${SUM.instruction}`,
      files: { 'a.py': `x = 1 # v${n}` },
      verify: `true # ${n}`,
    }),
  ],
  [
    'a note that nothing names',
    (n) => ({
      ...SUM,
      instruction: `Task ${n}: ${SUM.instruction}`,
      files: { ...SUM.files, 'id.txt': `copy ${n}` },
    }),
  ],
  ['other tests behind the same request', (n) => ({ ...SUM, tests: { want: `${n}` } })],
  [
    'a number after Chinese text',
    (n) => ({ ...SUM, instruction: `把所有数字的总和写入文件 ${n}` }),
  ],
])('copies with %s are one unit in one split', (_, copy) => {
  const { tasks } = load(many(30, copy))
  expect([unitsOf(tasks).length, new Set(tasks.map(({ split }) => split)).size]).toEqual([1, 1])
})

test.each([
  [
    'a template, with a number each',
    (n) => ({ ...SUM, instruction: `${TEMPLATE} ${n}`, tests: { want: `${n}` } }),
  ],
  [
    'a template, with a word each',
    (n) => ({ ...SUM, instruction: `${TEMPLATE} ${words(n, 1)}`, tests: { want: words(n, 1) } }),
  ],
  [
    'a template, and in pairs a number',
    (n) => ({
      ...SUM,
      instruction: `${TEMPLATE} ${words(n, 1)} ${n >> 1}`,
      tests: { want: `${n}` },
    }),
  ],
  [
    'a template and a general check',
    (n) => ({ instruction: `${TEMPLATE} ${words(n, 6)}`, files: PROJECT, verify: 'npm test' }),
  ],
  [
    'a request, with other data',
    (n) => ({ ...SUM, files: { 'n.txt': `${n}` }, tests: { want: `${n}` } }),
  ],
  [
    'a project, with a bug each',
    (n) => ({
      instruction: 'Make the tests pass.',
      files: { ...PROJECT, 'bug.py': `x = ${n}` },
      verify: 'pytest',
    }),
  ],
  [
    'a project, with a set-up each',
    (n) => ({
      instruction: 'Make the tests pass.',
      files: PROJECT,
      setup: `sed -i ${n}d lib.py`,
      verify: 'pytest',
    }),
  ],
])('tasks that share only %s stay apart', (_, make) => {
  expect(unitsOf(load(many(30, make)).tasks)).toHaveLength(30)
})

test('a problem that was written down twice, with other tests, is one unit', () => {
  const instruction =
    'Write a function that takes a list of numbers and gives the sum of the even ones'
  const twin = { ...SUM, instruction: `${instruction}, please.`, tests: { want: '6' } }
  expect(unitsOf(load([{ ...SUM, instruction }, twin]).tasks)).toHaveLength(1)
})

test('a word that changes the answer makes another task, also among a few', () => {
  const asking = (word, want) => ({ ...SUM, instruction: `${TEMPLATE} ${word}`, tests: { want } })
  const saying = (word) => ({
    instruction: `Write this: ${word}. ${TEMPLATE}`,
    verify: `grep ${word} out`,
  })
  expect(unitsOf(load([asking('smallest', '2'), asking('largest', '3')]).tasks)).toHaveLength(2)
  expect(unitsOf(load(['cat', 'dog', 'fox'].map(saying)).tasks)).toHaveLength(3)
})

test('no two tasks of repo are taken for copies', () => {
  expect(unitsOf(loadSuite('repo').tasks)).toHaveLength(42)
})

const problem = (n) => ({ ...SUM, instruction: words(n, 9) })

test('copies take the most held out split that is written for them, and bring their groups along', () => {
  const { tasks } = load([
    { ...problem(0), group: 'g', split: 'dev' },
    { ...problem(1), group: 'g' },
    { ...problem(1), split: 'test' },
    { ...problem(2), split: 'dev' },
  ])
  expect(tasks.map(({ split }) => split)).toEqual(['test', 'test', 'test', 'dev'])
})

test('appended copies move no task, and a pin does not part them', () => {
  const originals = many(30, problem)
  const splits = load(originals).tasks.map(({ split }) => split)
  fc.assert(
    fc.property(fc.array(fc.nat(29), { minLength: 1, size: 'large' }), (copied) => {
      const suite = load([...originals, ...copied.map(problem)])
      expect(suite.tasks.map(({ split }) => split)).toEqual([
        ...splits,
        ...copied.map((n) => splits[n]),
      ])
      const sizes = { dev: Infinity, gate: Infinity, test: Infinity }
      const { dev, test } = drawTasks(suite, { seed: 1, sizes, pinned: ['t30'] })
      const searched = new Set(dev.map(({ instruction }) => instruction))
      expect(test.filter(({ instruction }) => searched.has(instruction))).toEqual([])
    }),
    { seed: 1, numRuns: 10 },
  )
})

test('a text is compared with few others, however many share its template', () => {
  const texts = many(2000, (n) => wordingOf(`${TEMPLATE} ${n}`))
  expect([...neighbours(texts)].length).toBeLessThan(10 * texts.length)
})

test('copies of six tasks confirm no gain, and no copy of a sealed task is exported', async () => {
  const tasks = many(18, (n) => ({
    id: `t${n}`,
    instruction: `${n % 6 < 4 ? 'dev' : 'test'} task ${n % 6}`,
    verify: 'test -f done',
    split: n % 6 < 4 || n < 6 ? 'dev' : 'test',
  }))
  const { run, cwd } = await bench({
    files: { 'tasks.jsonl': jsonl(tasks) },
    solver: () => FENCED,
    choices: ['run-code-blocks'],
  })
  const { json, stderr } = await run('evolve', '--json')
  expect(stderr).toContain('its 18 tasks count as 6')
  expect([json.candidates[0].verdict, json.test.confirmed]).toEqual(['provisional', false])
  await run('export', '--format', 'trl-sft', '--out', 'rows.jsonl')
  expect(new Set(readFileSync(join(cwd, 'rows.jsonl'), 'utf8').match(/\w+(?= task \d)/g))).toEqual(
    new Set(['dev']),
  )
})
