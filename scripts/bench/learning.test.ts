import { spawnSync } from 'node:child_process'
import { readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { packageFile } from '../../trajectories/base/package-files.ts'
import { folderWith, theseus } from '../fixtures/command.fixture.ts'

function bench(env) {
  const cwd = folderWith()
  for (const name of ['package.json', 'node_modules', 'runtime', 'scripts'])
    symlinkSync(packageFile(name), join(cwd, name))
  const PATH = `${packageFile('node_modules/.bin')}:${process.env.PATH}`
  const options = { cwd, env: { PATH, ...env }, encoding: 'utf8' }
  return { cwd, ...spawnSync('sh', ['scripts/bench/run.sh', 'learning'], options) }
}

const estimatesIn = (text) =>
  text.replaceAll('+', '').match(/-?\d+\.\d(?: points)? \(-?\d+\.\d to -?\d+\.\d\)/g)

test("the record gives the manual's figures, and a champion that loads", async () => {
  const { cwd, stdout, stderr } = bench({ LEARNING: 'scripts/bench/learning/record' })
  expect(stderr).toBe('')

  const manual = readFileSync(packageFile('docs/results.md'), 'utf8')
  const section = manual.split('\n## ').find((text) => text.startsWith('Learning beside peers'))
  const claims = estimatesIn(section).map((claim) => claim.replace(' points', ''))
  expect(claims.length).toBeGreaterThan(12)
  expect(estimatesIn(stdout)).toEqual(expect.arrayContaining(claims))

  const champion = await theseus(['plugins', '--preset', '.theseus/champions/theseus-agent'], {
    cwd,
  })
  expect(champion).toMatchObject({ status: 0, stdout: expect.stringContaining('repair  ACTIVE') })
})

test.each([
  [{ ARMS: 'gepa' }, /^ARMS: "gepa" is none of .*\n$/],
  [{ ARMS: 'hand-built' }, /hand-built\.sealed\.json, so .*\n.* Set MBPP to .*\n$/],
  [{ ARMS: 'theseus-agent' }, /theseus-agent\.search\.json, so .*\n.* Set PROPOSER to .*\n$/],
])('with only %o, it says what is missing', (env, message) => {
  expect(bench(env)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) })
})
