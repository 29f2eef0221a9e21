import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { contentDigest } from '../../tasks/formats/hash.ts'
import { projectWith } from '../fixtures/history.fixture.ts'

/** Reports each script of `tests` in JUnit's format, and one test whose name is never the same. */
const RUNNER = `{ echo "<testsuite><testcase name=\\"$(cat /proc/sys/kernel/random/uuid)\\"/>"
for file in tests/*.sh; do
  echo "<testcase classname=\\"t\\" name=\\"$(basename $file .sh)\\">"
  bash -c ". deps/lib; . calc.sh; . $file" || echo '<failure/>'
  echo '</testcase>'
done; } > $TEST_REPORT`

const ONE = 'one() { echo 1; }\n'
const HISTORY = {
  Start: { 'run.sh': RUNNER, 'deps.lock': 'v=1', 'calc.sh': ONE, 'tests/one.sh': '[ $(one) = 1 ]' },
  'Double a number (#1)\n\nUse the shell.': {
    'calc.sh': `${ONE}double() { echo $(($1 + 2)); }\n`,
    'tests/two.sh': '[ $(double 2) = 4 ]',
  },
  'Explain the functions': { 'README.md': 'Sums.' },
  'Cover the first function twice': { 'other.sh': '', 'tests/again.sh': '[ $(one) = 1 ]' },
  'Double odd numbers too\n\nThree gave five.': {
    'calc.sh': `${ONE}double() { echo $(($1 * 2)); }\n`,
    'tests/three.sh': '[ $(double 3) = 6 ]',
  },
}
const INSTALL = ['--install', 'mkdir deps; cp deps.lock deps/lib']

test('commits become sound tasks, in a run that can be taken up again', async () => {
  const { repo, suite, git, mine, command, tasks, outcome } = projectWith(HISTORY)
  const options = ['--test', 'bash run.sh', ...INSTALL, '--repeats', '2']
  const untouched = contentDigest(repo)

  const first = await mine(...options, '--tasks', '1', '--concurrency', '1')
  expect(first.json).toMatchObject({ commits: 5, tasks: 1, dropped: [] })
  const second = await mine(...options)
  expect(second.json).toMatchObject({ tasks: 2, groups: 1 })
  expect(second.json.dropped.map(({ subject, reason }) => [subject, reason])).toEqual([
    ['Cover the first function twice', 'flaky'],
    ['Explain the functions', 'no-tests'],
    ['Start', 'merge'],
  ])
  expect(second.stderr).not.toContain('Double odd')
  expect(`${first.stderr}${second.stderr}`.match(/Running "install"/g)).toHaveLength(1)
  // A digest is kept by the path's spelling.
  expect(contentDigest(`${repo}/`)).toBe(untouched)

  const [odd, even] = tasks()
  expect(odd.instruction).toMatch(/Double odd numbers too\n\nThree gave five\..*- t > three/s)
  expect(even.instruction).toMatch(/Double a number\n\nHidden.*\n- double\n/)
  expect(readFileSync(join(even.testsFolder, 'must-pass'), 'utf8')).toBe('t > two\nt > one\n')
  const checked = await command('tasks', 'check', '--suite', suite, '--repeats', '1')
  expect(checked.json).toMatchObject({ tasks: 2, sound: 2 })

  const fix = git('rev-parse', 'HEAD').trim()
  const outcomes = [
    `git cat-file -e ${fix} || test -e tests/three.sh || ${odd.solution}`,
    `${odd.solution}; echo 'one() { :; }' >> calc.sh; echo true | tee tests/*`,
    'echo true > run.sh',
  ].map((work) => outcome(odd, work))
  expect(await Promise.all(outcomes)).toEqual(['passed', 'failed', 'failed'])
})

test('a command that runs nowhere ends the search early, and says what it printed', async () => {
  const commits = [...'abcdefg'].map((name) => [
    `Write part ${name}`,
    { 'deps.lock': '', [`${name}.sh`]: '', [`tests/${name}.sh`]: '' },
  ])
  const { mine } = projectWith(Object.fromEntries(commits))
  const { status, stderr, json } = await mine('--test', 'true', '--install', 'no-such-installer')
  expect([status, json.error]).toEqual([2, expect.stringContaining('none of the first 5')])
  expect(stderr).toContain('no-such-installer: command not found')
  expect(stderr.match(/Running "install"/g)).toHaveLength(1)
})

test.each([
  [['project'], 'Give the command that runs the tests'],
  [['nowhere', '--test', 'true'], 'clone the repository first'],
  [['project/tests', '--test', 'true'], 'not the top of a git repository'],
  [['project', '--test', 'true', '--suite', 'a.yaml'], 'a name in .jsonl'],
])('tasks mine %j is refused', async (args, message) => {
  const { command } = projectWith({ Start: HISTORY.Start })
  const { status, json } = await command('tasks', 'mine', ...args)
  expect([status, json.error]).toEqual([2, expect.stringContaining(message)])
})
