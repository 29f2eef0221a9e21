import { expect, test } from 'vitest'
import { folderWith, theseus } from '../fixtures/command.fixture.ts'

test.each([
  [[], /Usage: theseus <command>.*run .*eval .*evolve .*doctor /s],
  [['help', 'plugins', 'add'], /Usage: theseus plugins add/],
  [['evolve', '--help'], /Usage: theseus evolve.*--candidates … +The most mutations/s],
  [['--version'], /^\d+\.\d+\.\d+/],
])('theseus %j explains itself', async (args, text) => {
  const { status, stdout } = await theseus(args, { cwd: folderWith() })
  expect([status, stdout]).toEqual([0, expect.stringMatching(text)])
})

test.each([
  [['fly'], 'There is no command "fly"'],
  [['run'], 'Missing argument <request>'],
  [['status', 'a', 'b'], "Received unknown argument: 'b'"],
  [['eval', '--trails=2'], 'There is no option --trails. See `theseus eval --help`.'],
  [['eval', '--suite'], '--suite needs a value'],
  [['eval', '--preset', 'a', '--preset', 'b'], '--preset is given twice'],
  [['eval', '--network=maybe'], '--network: "maybe" is neither true nor false'],
  [['eval', '--trials', '-1'], '"trials": Too small'],
  [['status', '--home', '-1'], '-1 holds no eval'],
  [['status', '- a well-meant word', '--home=a b'], 'a b holds no - a well-meant word.'],
  [['status', '--', '--home'], 'holds no --home.'],
])('theseus %j is refused with its cause', async (args, text) => {
  const { status, stderr } = await theseus(args, { cwd: folderWith() })
  expect([status, stderr]).toEqual([2, expect.stringContaining(text)])
})
