import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { journalPath } from '../../trajectories/store/home.ts'
import { modelServer, theseus } from '../fixtures/command.fixture.ts'
import { longTest } from '../fixtures/long.fixture.ts'
import { frozenModel, thaw } from '../fixtures/releases/releases.fixture.ts'

/** Deletes the last line of a type from the journal of a finished work of the release. */
async function without(type, isWanted) {
  const { cwd, results } = thaw('86d17ec')
  const before = results.map(({ json }) => json).find(isWanted)
  const path = journalPath(join(cwd, '.theseus'), before.id)
  const rewrite = (change) =>
    writeFileSync(path, change(readFileSync(path, 'utf8').split(/(?<=\n)/)).join(''))
  rewrite((lines) =>
    lines.toSpliced(
      lines.findLastIndex((line) => line.includes(type)),
      1,
    ),
  )
  const { baseUrl } = await modelServer(frozenModel())
  const run = (...args) => theseus([...args, before.id, '--json'], { cwd })
  const resume = async (...flags) => (await run('resume', '--base-url', baseUrl, ...flags)).json
  return { before, rewrite, resume, told: await run('status') }
}

longTest(
  'a finished campaign that has lost a verdict says so, and its advice leads to a new one',
  async () => {
    const { rewrite, resume, told } = await without(
      'candidate/judged',
      ({ champion }) => champion?.isSeed === false,
    )
    expect(told.status).toBe(1)
    const [, line] = told.json.damage.match(
      /line (\d+) on, .* cut it off before that line and resume/,
    )
    rewrite((lines) => lines.slice(0, line - 1))
    // The new search weighs it again, and six sealed tasks can confirm nothing.
    expect(await resume('--max-tokens', '20000')).toMatchObject({
      status: 'completed',
      candidates: [{ id: 'c1' }, { id: 'c2', verdict: 'provisional' }],
    })
  },
)

test('a finished eval that has lost a rollout says so, and its advice brings the score back', async () => {
  const { before, rewrite, resume, told } = await without(
    'rollout/finished',
    ({ presets, status }) => presets && status === 'completed',
  )
  expect(told.status).toBe(1)
  expect(told.json.damage).toMatch(
    /a rollout of .* is missing .* any eval\/finished line, and resume/,
  )
  rewrite((lines) => lines.filter((line) => !line.includes('eval/finished')))
  const scores = before.presets.map(({ passed, failed }) => ({ passed, failed }))
  expect(await resume()).toMatchObject({ status: 'completed', presets: scores })
})
