/** The user's test command, as one commit runs it. */
import { dirname } from 'node:path'
import { plainWord } from '../../trajectories/base/shell-word.ts'
import { holdsCases } from './file-kinds.ts'

/** No variable makes these runners write a report, so they are given flags. `check.sh` reads it. */
const REPORTERS: [runner: RegExp, flags: string][] = [
  [/\bvitest\b/, '--reporter=default --reporter=junit --outputFile="$TEST_REPORT"'],
  [/\b(jest|react-scripts test)\b/, '--json --outputFile="$TEST_REPORT"'],
]

const lastStep = (command: string): string => command.split(/&&|\|\||;|\n/).at(-1) ?? ''

/** `changed` are the commit's test files, and `scripts` those of its package.json. */
export function testCommand(
  given: string,
  changed: string[],
  scripts: Record<string, string> = {},
): string {
  const targets = changed
    .filter(holdsCases)
    .map((path) => plainWord(path.endsWith('.go') ? `./${dirname(path)}` : path))
  const command = given.replaceAll('{tests}', () => [...new Set(targets)].join(' '))
  if (given.includes('TEST_REPORT')) return command

  const step = lastStep(given)
  const [, manager, name = ''] = step.match(/\b(npm|pnpm|yarn|bun) (?:run )?([\w:.-]+)/) ?? []
  const script = Object.hasOwn(scripts, name) ? scripts[name] : undefined
  const [, flags] = REPORTERS.find(([runner]) => runner.test(lastStep(script ?? step))) ?? []
  const keepsFlags = manager === 'npm' && !/ --( |$)/.test(step)
  return flags ? `${command}${keepsFlags ? ' --' : ''} ${flags}` : command
}
