import { execFile } from 'node:child_process'
import { expect, test } from 'vitest'
import { folderWith, modelServer, theseus } from '../../scripts/fixtures/command.fixture.ts'
import { EVAL, obey, rolloutsIn, suite } from '../../scripts/fixtures/eval.fixture.ts'
import { packageFile } from '../../trajectories/base/package-files.ts'

test('a rollout on a disk that fills gets no score, and passes once there is room', async () => {
  const model = await modelServer(obey)
  const cwd = folderWith(suite('head -c 20M /dev/zero > big && touch done'))
  const small = folderWith()
  const onSmallDisk = ['--dev-bind', '/', '/', '--size', `${10 * 2 ** 20}`, '--tmpfs', small]
  const command = [process.execPath, packageFile('dist/theseus.js'), ...EVAL]
  const env = { ...process.env, ...model.env, TMPDIR: small }
  const said = await new Promise((resolve) =>
    execFile('bwrap', [...onSmallDisk, ...command], { cwd, env }, (_, ...output) =>
      resolve(`${output}`),
    ),
  )
  expect(said).toMatch(/The disk that holds .* is full/)
  expect(rolloutsIn(cwd)).toEqual([])

  const { json } = await theseus(['resume', '--json'], { cwd, env: model.env })
  expect(json.presets).toMatchObject([{ passed: 1, failed: 0, errors: 0 }])
})
