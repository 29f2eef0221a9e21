import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { folderWith, jsonl } from '../../scripts/fixtures/command.fixture.ts'
import { whyNoCandidate } from './candidate.ts'
import { dependenciesOf } from './dependencies.ts'
import { isSource, isTest } from './file-kinds.ts'
import { issuesIn, relatedGroups } from './groups.ts'
import { requestOf, sharedWithTests, testsAtStake, withParameters } from './instruction.ts'
import { stopDemanding } from './must-pass.ts'
import { outcomesOf } from './outcomes.ts'
import { testCommand } from './test-command.ts'

const DIFF = {
  sourcePaths: ['dates/parse.py'],
  added: [
    '# Zulu time',
    'def parse_utc(text, lenient=False):',
    'bare_text = text.rstrip("Z")',
    'raise ValueError("not a date")',
  ],
  removed: ['return slow_parse(text)'],
  addedToTests: [
    '# Zulu',
    'def test_zone():',
    'with raises(match="not a date"): parse_utc("2020Z", lenient=True)',
  ],
}

test.each([
  ['Accept a trailing Z (#12)\n\nFixes #7.\n\nSigned-off-by: A <a@example.com>', ''],
  ['Accept a trailing Z (fixes #12)\r\n\r\nhttps://example.com/pull/12', ''],
  ['Accept a trailing Z\n\nIt raised. Strip the letter first. That is all.', 'It raised.'],
  ['Accept a trailing Z\n\nparse_utc raised.\nThe cause is slow_parse.', 'parse_utc raised.'],
  ['Accept a trailing Z\n\nIt raised. The fault is in parse.py.', 'It raised.'],
  ['Accept a trailing Z\n\nIt raised. This is mended by stripping it.', 'It raised.'],
  ['Accept a trailing Z\n\nIt raised.\n\nA pass over the text drops it.', 'It raised.'],
  ['Accept a trailing Z\n\nIt raised on:\n\n    2020Z', 'It raised on:\n\n    2020Z'],
  ['Accept a trailing Z\n\n```py\ntext = text[:-1]\n```', ''],
  ['Accept a trailing Z\n\n-old\n+new', ''],
])('an instruction keeps the problem, and neither the fix nor a way to it: %j', (message, body) => {
  expect(requestOf(message, DIFF)).toBe(`Accept a trailing Z\n\n${body}`.trim())
})

test.each([
  'wip',
  'fix: fix tests',
  'Fixes #12',
  'Revert "Reject a trailing Z"',
  'Do bare_text = text.rstrip("Z")',
])('%j is no instruction', (message) => {
  expect(requestOf(message, DIFF)).toBeUndefined()
})

test('the names that tests share with the source are found, and not those of the patch alone', () => {
  expect(sharedWithTests(DIFF)).toEqual(['def', 'parse_utc', 'lenient', 'not a date'])
  expect(testsAtStake(['t > test_old', 't > test_zone[a > b]'], DIFF)).toEqual([
    't > test_zone[a > b]',
  ])
})

test.each([
  ['def f(a, b=()):\nreturn g(a)', 'def f(a, b=())'],
  ['export function f<T>(\na: T,\nb: (c: T) => T,\n): T {', 'function f<T>(a: T, b: (c: T) => T)'],
  ['func (s *Set) f(n int) int { return n }', 'func (s *Set) f(n int)'],
  ['def g(a):\nf = 1', 'f'],
])('a new function is told with its parameters, and without its body: %j', (code, head) => {
  expect(withParameters('f', { ...DIFF, added: code.split('\n') })).toBe(head)
})

test('a test counts only if it ends the same way in every run, here and at other commits', () => {
  const runs = (...lists) => lists.map((list) => new Set(list))
  expect(outcomesOf(runs('abk', 'ak'), runs('abcdkl', 'abckl'), ['k', 'l'])).toEqual({
    fixed: ['c'],
    unbroken: ['a'],
    flaky: ['b', 'd'],
  })
})

test('a test that turns out flaky leaves the earlier tasks, unless one is about it', () => {
  const metadata = { commit: 'c', rewrites: [], issues: [], tests: ['own'] }
  const folder = folderWith({
    's.jsonl': jsonl([{ id: 'a', instruction: 'i', verify: 'v', testsFolder: 't', metadata }]),
    't/must-pass': 'own\nshaky\nsteady\n',
  })
  stopDemanding(join(folder, 's.jsonl'), ['own', 'shaky'])
  expect(readFileSync(join(folder, 't/must-pass'), 'utf8')).toBe('own\nsteady\n')
})

test('paths tell tests from source', () => {
  const tests = ['tests/data.sql', 'a/test_b.py', 'conftest.py', 'a/b_test.go', 'a/b.spec.tsx']
  const source = ['latest/contest.py', 'src/testing.ts', 'main.go']
  const all = [...tests, ...source, 'README.md', 'docs/conf.py']
  expect([all.filter(isTest), all.filter(isSource)]).toEqual([tests, source])
})

test('a commit that rewrites much is no task', () => {
  const changes = (lines) => ['a.py', 'test_a.py'].map((path) => ({ path, lines }))
  expect(whyNoCandidate({ parents: ['p'], changes: changes(1000) })).toBeUndefined()
  expect(whyNoCandidate({ parents: ['p'], changes: changes(1001) }).reason).toBe('too-large')
})

test.each([
  ['go test {tests}', 'go test ./pkg'],
  ['npm test', 'npm test -- --json --outputFile="$TEST_REPORT"'],
  ['npm run test -- -i', 'npm run test -- -i --json --outputFile="$TEST_REPORT"'],
  ['yarn test', 'yarn test --json --outputFile="$TEST_REPORT"'],
  ['npm run lint', 'npm run lint'],
  ['jest && make check', 'jest && make check'],
  ['vitest --outputFile=$TEST_REPORT', 'vitest --outputFile=$TEST_REPORT'],
])('%s runs as %s', (given, command) => {
  const scripts = { test: 'tsc && jest', lint: 'biome check' }
  const changed = ['pkg/a_test.go', 'pkg/b_test.go', 'pkg/testdata/c.txt']
  expect(testCommand(given, changed, scripts)).toBe(command)
})

test("the lockfile of the test command's language decides the install", () => {
  const files = ['package.json', 'pnpm-lock.yaml', 'pyproject.toml', 'requirements-dev.txt']
  expect(dependenciesOf(files, 'vitest')).toMatchObject({
    install: expect.stringContaining('pnpm install --frozen-lockfile'),
    decidedBy: ['pnpm-lock.yaml'],
  })
  expect(dependenciesOf(files, 'pytest').decidedBy).toEqual(files.slice(2))
  expect(dependenciesOf(files, 'vitest', 'make deps').install).not.toContain('--frozen-lockfile')
})

test('commits are related by an issue, by a test, or where one rewrites the other', () => {
  const mined = (commit, more) => ({ commit, rewrites: ['root'], issues: [], tests: [], ...more })
  const earlier = [
    mined('a', { issues: issuesIn('Mend it (issue12)') }),
    mined('b', { tests: ['t'] }),
    mined('c', { rewrites: ['new'] }),
    mined('d', { issues: issuesIn('Closes #123') }),
  ].map((metadata) => ({ group: metadata.commit, metadata }))
  const added = mined('new', { issues: issuesIn('See #12'), tests: ['t'] })
  expect(relatedGroups(added, earlier)).toEqual(['a', 'b', 'c'])
})
