/** What Harbor's runner does itself, as shell commands. */
import { readFileSync } from 'node:fs'
import { at } from '../../../trajectories/base/input.ts'
import { shellWord } from '../../../trajectories/base/shell-word.ts'
import type { UnsplitTask } from '../../task.ts'
import type { Collect, Healthcheck } from './config.ts'

/** Names the script's interpreter, since the script may not be executable and lies read-only. */
export function running(file: string, mounted: string, env: Record<string, string>): string {
  const [first = ''] = at(file, () => readFileSync(file, 'utf8')).split('\n', 1)
  if (first.endsWith('\r')) {
    throw new Error(`${file}: a shell cannot run a script with CRLF line ends; save it with LF`)
  }
  const [, program = 'bash', argument] = first.trim().match(/^#!\s*(\S+)\s*(.+)?/) ?? []
  const variables = Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`)
  const interpreter = (argument ? [program, argument] : [program]).map(shellWord)
  return [...variables, ...interpreter, mounted].join(' ')
}

const limited = ({ command, timeout_sec }: Collect | Healthcheck): string =>
  `timeout -s KILL ${timeout_sec} bash -c ${shellWord(command)}`

/** They run after the agent and before /tests is there, as a probe does. One that fails stops nothing. */
export function collecting(
  commands: Collect[],
  verifySeconds: number,
): Pick<UnsplitTask, 'probe' | 'verifySeconds'> {
  const seconds = commands.reduce((sum, { timeout_sec }) => sum + timeout_sec + 1, 0)
  return {
    probe: commands.map((command) => `${limited(command)} >&2`).join('\n') || undefined,
    verifySeconds: Math.max(verifySeconds, seconds),
  }
}

/** Failures count only after the start period. */
export const waitingFor = (check?: Healthcheck): string | undefined =>
  check &&
  `failures=0; SECONDS=0
until ${limited(check)}; do
  if ((SECONDS < ${Math.ceil(check.start_period_sec)})); then sleep ${check.start_interval_sec}; continue; fi
  ((++failures < ${Math.ceil(check.retries)})) || { echo the healthcheck keeps failing; exit 1; }
  sleep ${check.interval_sec}
done`
