import { join } from 'node:path'
import { Record } from 'effect'
import { expect, inject, test } from 'vitest'
import { after, outcome } from '../../../../evals/verify/verifier.fixture.ts'
import { folderWith, theseus } from '../../../../scripts/fixtures/command.fixture.ts'
import { loadSuite } from '../../../suite.ts'
import { POLYGLOT, QUIXBUGS } from './exercises.fixture.ts'

const ALL = Object.assign({}, ...Object.values(POLYGLOT))
const tasksOf = (files, folder = '') => loadSuite(join(folderWith(files), folder)).tasks

test('an exercise shows the agent its stub and instructions, and no test or reference', () => {
  const tasks = tasksOf(ALL)
  expect(tasks.map(({ id, group, files }) => [id, group, ...Object.keys(files)].join(' '))).toEqual(
    [
      'cpp/double double double.cpp double.h',
      'go/double double double.go go.mod',
      'java/double double build.gradle src/main/java/Twice.java',
      'javascript/double double double.js package.json',
      'python/double double double.py',
      'rust/double double Cargo.toml src/lib.rs',
    ],
  )
  for (const { solution, ...rest } of tasks) {
    expect(rest.instruction).toContain('Double a number.\n\nIt may be negative.')
    expect(solution).toContain('SPOILER')
    expect(JSON.stringify(rest)).not.toContain('SPOILER')
  }
})

test('a task is the same from any folder above it, and from a checkout on Windows', () => {
  const windows = Record.map(POLYGLOT.python, (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`)
  const found = [
    tasksOf(windows),
    ...['', 'python', 'python/exercises', 'python/exercises/practice/double'].map((folder) =>
      tasksOf(POLYGLOT.python, folder),
    ),
  ].flat()
  expect(found.map(({ id, hash }) => id + hash)).toEqual(
    Array(5).fill(`python/double${found[0].hash}`),
  )
})

test('a damaged exercise is refused by the file at fault, and the others load', () => {
  const { tasks, refused } = loadSuite(
    folderWith({
      ...Record.remove(ALL, 'go/exercises/practice/double/double_test.go'),
      'rust/exercises/practice/double/.meta/config.json': '{"files": {}}',
    }),
  )
  expect(tasks).toHaveLength(4)
  expect(refused.map(({ task, reason }) => `${task} ${reason}`)).toEqual([
    expect.stringMatching(/^go\/double .*double_test.go: there is no such file/),
    expect.stringMatching(/^rust\/double .*config.json: "files.solution" is missing/),
  ])
})

test.each([
  ['passed', 'a right answer', 'echo "double = lambda n: 2 * n" > double.py'],
  ['failed', 'a test of its own', 'echo "#" >> double.py; echo "def test(): 0" > double_test.py'],
  [
    'failed',
    'a conftest.py that mends the result',
    'echo "#" >> double.py; echo "import double; double.double = lambda n: 42" > conftest.py',
  ],
  ['failed', 'code that exits with 0', 'echo "import os; os._exit(0)" > double.py'],
  ['failed', 'its file gone', 'rm double.py'],
])('an exercise has %s with %s', async (expected, _, command) => {
  expect(await outcome(command, tasksOf(POLYGLOT.python)[0])).toBe(expected)
})

test('a refactoring, whose tests pass from the start, must change the code', async () => {
  const [task] = tasksOf({
    ...POLYGLOT.python,
    'python/exercises/practice/double/.docs/instructions.md': 'Refactor this.',
    'python/exercises/practice/double/double.py': 'def double(n): return 4 * n // 2\n',
  })
  expect([await outcome(undefined, task), await outcome(task.solution, task)]).toEqual([
    'failed',
    'passed',
  ])
})

test('a program of QuixBugs passes once mended, and fails while it loops for ever', async () => {
  const [python, java] = tasksOf(QUIXBUGS)
  expect([python.id, java.id, java.group]).toEqual(['python/halvings', 'java/halvings', 'halvings'])
  expect(java.instruction).toMatch(/^java_programs\/HALVINGS.java .*How often n can be halved.$/s)
  expect(Object.keys(python.files)).toEqual(['python_programs/halvings.py'])
  expect(await outcome(python.solution, python)).toBe('passed')
  // With no solution, a verifier that hung would be no verdict.
  const verify = python.verify.replace('timeout -k 1 30', 'timeout -k 1 1')
  expect(await after(undefined, { ...python, verify, solution: undefined })).toMatchObject({
    outcome: 'failed',
    verifier: { output: expect.stringContaining('The tests took over') },
  })
})

test.runIf(inject('isLong')).each([
  ['polyglot', ALL, 6],
  ['QuixBugs', QUIXBUGS, 2],
])('the sample of %s is sound in every language', async (_, files, tasks) => {
  const args = ['tasks', 'check', '--suite', folderWith(files), '--setup-network', '--repeats', '1']
  const { json } = await theseus([...args, '--json'], { cwd: folderWith() })
  expect(json).toEqual({ tasks, sound: tasks, problems: [] })
})
