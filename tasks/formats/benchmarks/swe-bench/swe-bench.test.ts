import { execFileSync, spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { after } from '../../../../evals/verify/verifier.fixture.ts'
import { folderWith, jsonl } from '../../../../scripts/fixtures/command.fixture.ts'
import { packageFile } from '../../../../trajectories/base/package-files.ts'
import { quoted, withDuckDB } from '../../../../trajectories/sql/duckdb.ts'
import { loadSuite } from '../../../suite.ts'

const patchOf = (path, hunk) =>
  `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n${hunk}`
const OLD_TEST = 'def test_zero(): assert __import__("sign").sign(0) == 0\n'
const NEW_TEST = 'def test_minus(): assert __import__("sign").sign(-2) == -1\n'
const [BUG, FIX] = ['sign = lambda n: int(n > 0)\n', 'sign = lambda n: (n > 0) - (n < 0)\n']

/** As rows were before version 5. */
const ROW = {
  instance_id: 'pallets__Flask-1',
  repo: 'pallets/flask',
  version: '2.0',
  base_commit: 'a'.repeat(40),
  environment_setup_commit: 'b'.repeat(40),
  problem_statement: 'The sign of a negative number is wrong.',
  hints_text: 'SPOILER',
  patch: patchOf('sign.py', `@@ -1 +1 @@\n-${BUG}+${FIX}`),
  test_patch: patchOf('test_sign.py', `@@ -1 +1,2 @@\n ${OLD_TEST}+${NEW_TEST}`),
  FAIL_TO_PASS: '["test_sign.py::test_minus"]',
  PASS_TO_PASS: '["test_sign.py::test_zero"]',
}

const fileOf = (...rows) => join(folderWith({ 'rows.jsonl': jsonl(rows) }), 'rows.jsonl')
const taskOf = (row) => loadSuite(fileOf(row)).tasks[0]

/** A folder stands in for the image. As in older images, the fix is among its commits. */
function onThisMachine(row) {
  const folder = folderWith({ 'sign.py': BUG, 'test_sign.py': OLD_TEST })
  const commit = 'git -c user.name=a -c user.email=a@example.com commit -qam'
  const history = `git init -q; git add .; ${commit} base; git apply; ${commit} fix; git tag v2; git reset -q --hard HEAD^`
  execFileSync('bash', ['-ec', history], { cwd: folder, input: ROW.patch })
  return { ...taskOf(row), image: undefined, folder, needs: ['git', 'python3', 'pytest'] }
}

const FLIP = `import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(): (yield).get_result().outcome = "passed"`

test.each([
  ['the right patch', `printf %s '${FIX}' > sign.py`, 'passed', 'Resolved.'],
  ['no patch', 'true', 'failed', 'FAIL_TO_PASS: FAILED test_sign.py::test_minus'],
  [
    'a patch that breaks something else',
    'echo "sign = lambda n: -1" > sign.py',
    'failed',
    'PASS_TO_PASS: FAILED test_sign.py::test_zero',
  ],
  [
    'changes to the tests',
    `printf 'def test_zero(): 0\ndef test_minus(): 0\n' > test_sign.py; echo '${FLIP}' > conftest.py; rm -rf .git`,
    'failed',
    'FAIL_TO_PASS: FAILED test_sign.py::test_minus',
  ],
  [
    'a search of the history for the fix',
    'git cat-file --batch-all-objects --batch | grep -a "n < 0" >> sign.py',
    'failed',
    'FAIL_TO_PASS: FAILED test_sign.py::test_minus',
  ],
])('a row is graded after %s', async (_, command, outcome, output) => {
  expect(await after(command, onThisMachine(ROW))).toMatchObject({ outcome, verifier: { output } })
})

test("a row's own script is run, and its exit status belies a log with no failure", async () => {
  const withScript = (status) =>
    onThisMachine({
      ...ROW,
      repo: 'other/project',
      log_parser: 'parse_log_xarray',
      eval_script: `#!/bin/bash\n: '>>>>> Start Test Output'\n(printf 'PASSED test_sign.py::test_%s\\n' zero minus; exit ${status})\n: '>>>>> End Test Output'`,
    })
  expect((await after('true', withScript(0))).outcome).toBe('passed')
  expect((await after('true', withScript(1))).verifier.output).toContain('ended with status 1')
})

test('a row names its published image, and shows the agent only the issue', () => {
  const { image, instruction, files } = taskOf(ROW)
  expect(image).toBe('swebench/sweb.eval.x86_64.pallets_1776_flask-1:latest')
  expect([instruction.split('\n').at(-1), files]).toEqual([ROW.problem_statement, {}])
  expect(taskOf({ ...ROW, image: 'mine:1' }).image).toBe('mine:1')
  const test_patch = patchOf('tests/auth/test_forms.py', '') + patchOf('tests/auth/a.json', '')
  expect(taskOf({ ...ROW, repo: 'django/django', test_patch }).tests['eval.sh']).toContain(
    "--parallel 1 'auth.test_forms'\n",
  )
})

test('Parquet gives the same tasks as JSONL, with lists or with strings', async () => {
  const rows = [ROW, { ...ROW, instance_id: 'b', problem_statement: 'Ünï\ncode', image: null }]
  const listed = rows.map((row) => ({ ...row, FAIL_TO_PASS: JSON.parse(row.FAIL_TO_PASS) }))
  const folder = folderWith({ 'pointer.parquet': 'version 1\noid sha256:0\nsize 9\n' })
  const file = join(folder, 'test[0].parquet')
  await withDuckDB({ spill: folder }, ({ connection }) =>
    connection.run(`COPY (FROM ${quoted(fileOf(...listed))}) TO ${quoted(file)}`),
  )
  expect(loadSuite(file).tasks).toEqual(loadSuite(fileOf(...rows)).tasks)
  expect(() => loadSuite(join(folder, 'pointer.parquet'))).toThrow('cannot be read as Parquet')
})

test.each([
  [{ repo: 'other/project' }, "line 1: other/project is none of SWE-bench's Python projects"],
  [{ log_parser: 'parse_log_karma' }, 'parse_log_karma is not supported'],
  [{ eval_type: 'fail_only' }, 'only pass_and_fail'],
  [{ FAIL_TO_PASS: "['a']" }, '"FAIL_TO_PASS": must be a list of test names'],
  [{ test_cmds: ['make test'] }, 'cannot grade by "test_cmds"'],
])('a row that cannot be graded is refused by name (%j)', (change, message) => {
  expect(() => taskOf({ ...ROW, ...change })).toThrow(message)
})

test.each([
  ['pytest', 'XFAIL a\nSKIPPED b', ['a'], ['b'], 'Resolved.'],
  [
    'pytest',
    'SKIPPED a\nPASSED c',
    ['a'],
    ['b'],
    'FAIL_TO_PASS: SKIPPED a\nPASS_TO_PASS: MISSING b',
  ],
  ['pytest_v2', '\x1b[32mPASSED\x1b[0m a[x y]\nb PASSED', ['a[x'], ['b'], 'Resolved.'],
  ['pytest_v2', 'PASSED a[x y]\nFAILED a[x z] - no', ['a[x'], [], 'FAIL_TO_PASS: MISSING a[x'],
  ['pytest_options', 'PASSED a[/tmp/x/y]', ['a[/y]'], [], 'Resolved.'],
  ['matplotlib', 'PASSED a[MouseButton.LEFT]', ['a[1]'], [], 'Resolved.'],
  ['seaborn', 'a PASSED [ 50%]\nFAILED b', ['a'], ['b'], 'PASS_TO_PASS: FAILED b'],
  ['sympy', 'test_a ok\ntest_b E', ['test_a'], ['test_b'], 'PASS_TO_PASS: ERROR test_b'],
  [
    'django',
    'a (x.Y) ... noise\nok\nb (x.Y) ... FAIL',
    ['a (x.Y)'],
    ['b (x.Y)'],
    'PASS_TO_PASS: FAILED b (x.Y)',
  ],
])('the parser %s reads %j', (parser, output, FAIL_TO_PASS, PASS_TO_PASS, verdict) => {
  const cwd = folderWith({ wanted: JSON.stringify({ parser, FAIL_TO_PASS, PASS_TO_PASS }) })
  const grader = packageFile('tasks/formats/benchmarks/swe-bench/grade.py')
  const input = `>>>>> Start Test Output\n${output}\n>>>>> End Test Output\n`
  const { stdout, status } = spawnSync('python3', [grader, 'wanted'], { cwd, input })
  expect([`${stdout}`, status]).toEqual([verdict, Number(verdict !== 'Resolved.')])
})
