/** Mines a small project with each real test runner, which it installs from its registry. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { projectWith } from '../fixtures/history.fixture.ts'

const inJavaScript = (runner, version) => ({
  command: 'npm test',
  start: {
    'package.json': JSON.stringify({
      scripts: { test: runner },
      devDependencies: { [runner.split(' ')[0]]: version },
    }),
    'calc.js': 'exports.double = (n) => n + 2',
  },
  fix: {
    'calc.js': 'exports.double = (n) => n * 2',
    'calc.test.js': `const { double } = require('./calc.js')
      describe('double', () => {
        test('two', () => expect(double(2)).toBe(4))
        test('"three" <odd>', () => expect(double(3)).toBe(6))
        test('broken', () => expect(1).toBe(2))
        test.skip('skipped', () => {})
      })`,
  },
  mustPass: ['calc.test.js > double > "three" <odd>', 'calc.test.js > double > two'],
})

const PROJECTS = {
  vitest: inJavaScript('vitest --globals', '3.2.4'),
  jest: inJavaScript('jest', '29.7.0'),
  pytest: {
    command: 'pytest -q',
    start: { 'requirements.txt': 'pytest', 'calc.py': 'double = lambda n: n + 2' },
    fix: {
      'calc.py': 'double = lambda n: n * 2',
      'test_calc.py': `import calc, pytest
@pytest.mark.parametrize('n', [2, 3])
def test_double(n): assert calc.double(n) == n + n
def test_broken(): assert False
def test_skipped(): pytest.skip()`,
    },
    mustPass: ['test_calc > test_double[3]', 'test_calc > test_double[2]'],
  },
  go: {
    command: 'go test ./...',
    start: {
      'go.mod': 'module calc\ngo 1.21',
      'calc.go': 'package calc\nfunc Double(n int) int { return n + 2 }',
    },
    fix: {
      'calc.go': 'package calc\nfunc Double(n int) int { return n * 2 }',
      'calc_test.go': `package calc
        import "testing"
        func TestTwo(t *testing.T) { if Double(2) != 4 { t.Fail() } }
        func TestThree(t *testing.T) { if Double(3) != 6 { t.Fail() } }
        func TestBroken(t *testing.T) { t.Fail() }
        func TestSkipped(t *testing.T) { t.Skip() }`,
    },
    mustPass: ['calc > TestThree', 'calc > TestTwo'],
  },
}

test.each(Object.entries(PROJECTS))('%s tells which tests a commit fixed', async (_, project) => {
  const { command, start, fix, mustPass } = project
  const { mine, tasks, outcome } = projectWith({ Start: start, 'Double odd numbers': fix })
  const { json } = await mine('--test', command, '--setup-network', '--repeats', '1')
  expect(json).toMatchObject({ tasks: 1, dropped: [{ subject: 'Start' }] })

  const [task] = tasks()
  const written = readFileSync(join(task.testsFolder, 'must-pass'), 'utf8')
  expect(written.trim().split('\n')).toEqual(mustPass)
  expect([await outcome(task), await outcome(task, task.solution)]).toEqual(['failed', 'passed'])
})
