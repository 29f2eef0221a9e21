import { writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { jsonl, stored } from '../../scripts/fixtures/command.fixture.ts'
import { bench, FENCED, tasksOf } from '../../scripts/fixtures/evolve.fixture.ts'

test('a copy of a dev task in the plan of an older campaign is no evidence, though it has run', async () => {
  const tasks = tasksOf({ dev: 4, gate: 1, test: 8 })
  const copy = { ...tasks[1], id: 'copy' }
  const files = { 'tasks.jsonl': jsonl([...tasks, copy]) }
  const { cwd, run, events } = await bench({
    files,
    solver: () => FENCED,
    choices: ['run-code-blocks'],
  })
  await run('evolve', '--autonomy', 'ask')

  const [planned, ...later] = events()
  const drawn = planned.plan.tasks
  drawn.dev = drawn.dev.filter((id) => id !== 'copy')
  drawn.test.push('copy')
  expect(later.some(({ rollout }) => rollout?.task === 'copy')).toBe(true)
  const unfinished = later.slice(
    0,
    later.findIndex(({ type }) => type === 'search/ended'),
  )
  writeFileSync(stored(cwd, 'journals')[0], `${jsonl([planned, ...unfinished])}\n`)

  await run('resume')
  await run('approve', 'c1')
  const { json } = await run('resume', '--json')
  expect(json).toMatchObject({ status: 'completed', test: { planned: 8, tasks: 8 } })
})
