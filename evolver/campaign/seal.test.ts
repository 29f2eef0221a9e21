import { expect, test } from 'vitest'
import { bench, mostlyFenced } from '../../scripts/fixtures/evolve.fixture.ts'

const refusal = (status, message) => ({ status, body: { error: { message } } })

test('an account that runs dry in unknown words keeps the sealed test open, but one flagged task does not', async () => {
  let account = 'full'
  const solver = (split, n) => {
    if (split === 'test' && account === 'full') account = 'empty'
    if (account === 'empty') return refusal(400, 'The jar has no coins')
    return split === 'test' && n === 0 ? refusal(403, 'Flagged') : mostlyFenced(split, n)
  }
  const sizes = { dev: 4, gate: 4, test: 8 }
  const { run } = await bench({ sizes, solver, choices: ['run-code-blocks'] })
  const stopped = await run('evolve')
  expect([stopped.status, stopped.stderr]).toEqual([1, expect.stringMatching(/resume.*no coins/s)])

  account = 'filled'
  const { json } = await run('resume', '--json')
  expect(json).toMatchObject({ status: 'completed', test: { planned: 8, tasks: 7 } })
})
