/** The instruction, tests and solution of a task, or of each of its steps. */
import { existsSync, readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { readText } from '../../../trajectories/base/input.ts'
import type { Step, UnsplitTask } from '../../task.ts'
import { type Config, checkVariables } from './config.ts'
import { collecting, running, waitingFor } from './scripts.ts'

/** Harbor does not show these lines to the agent either. */
const LEADING_CANARY = /^(?:[ \t]*(?:<!--.*canary.*-->|#.*canary.*)[ \t]*(?:\n|$))+/i

type Work = Step & Pick<UnsplitTask, 'instruction' | 'verify' | 'agentSeconds'>

/** A step has its own `folder`, and may use the tests of the task in `above`. */
export function readWork(folder: string, config: Config, above = folder): Work {
  const { agent, verifier, solution, environment } = config
  const file = join(folder, 'instruction.md')
  const request = readText(file).replace(LEADING_CANARY, '').trim()
  if (!request) throw new Error(`${file} is empty; write the request into it`)
  const skills =
    environment.skills_dir &&
    `Your skills are the folders in ${environment.skills_dir}. The SKILL.md of each says how to use it.`

  const tests = join(folder, 'tests')
  const test = join(existsSync(join(tests, 'test.sh')) ? folder : above, 'tests/test.sh')
  const solve = join(folder, 'solution/solve.sh')
  checkNothingIgnored(tests)
  checkVariables('verifier.env', verifier.env)
  return {
    instruction: skills ? `${request}\n\n${skills}` : request,
    agentSeconds: agent.timeout_sec,
    testsFolder: existsSync(tests) ? tests : undefined,
    verify: running(test, '/tests/test.sh', verifier.env.values),
    ...(existsSync(solve) && {
      solution: running(solve, '/solution/solve.sh', solution.env.values),
      solutionFolder: join(folder, 'solution'),
    }),
  }
}

/** The steps are one run, which has the longest of their times for each. */
export function readSteps(folder: string, config: Config): Work & Partial<UnsplitTask> {
  const taskSteps = config.steps.map((step) => {
    const own = join(folder, 'steps', step.name)
    const [shared, added] = [config.verifier.env, step.verifier.env]
    const env = {
      values: { ...shared.values, ...added.values },
      unset: [...shared.unset, ...added.unset],
    }
    const verifier = { ...config.verifier, env }
    const { agentSeconds, ...work } = readWork(own, { ...config, verifier }, folder)
    const files = join(own, 'workdir')
    const before = [
      existsSync(files) && 'cp -RP /setup/. .',
      existsSync(join(files, 'setup.sh')) && 'bash "$PWD/setup.sh"',
      waitingFor(step.healthcheck),
    ]
    return {
      ...work,
      ...collecting(
        [...verifier.collect, ...step.verifier.collect],
        step.verifier.timeout_sec ?? verifier.timeout_sec,
      ),
      beforeAgent: before.filter(Boolean).join('\n') || undefined,
      beforeAgentFolder: existsSync(files) ? files : undefined,
      minReward: step.min_reward,
    }
  })
  const tests = join(folder, 'tests')
  checkNothingIgnored(tests)
  const times = config.steps.flatMap((it) => it.agent.timeout_sec ?? config.agent.timeout_sec ?? [])
  const [first] = taskSteps as [(typeof taskSteps)[0]]
  return {
    instruction: taskSteps.map(({ instruction }) => instruction).join('\n\n'),
    agentSeconds: times.length > 0 ? Math.max(...times) : undefined,
    testsFolder: existsSync(tests) ? tests : undefined,
    verify: first.verify,
    solution: taskSteps.every(({ solution }) => solution) ? first.solution : undefined,
    taskSteps,
    rewardOfSteps: config.multi_step_reward_strategy,
  }
}

/** Harbor would keep the files that it names from the verifier. */
function checkNothingIgnored(tests: string): void {
  const names = existsSync(tests) ? readdirSync(tests, { recursive: true, encoding: 'utf8' }) : []
  const rules = names.find((name) => basename(name) === '.harborignore')
  if (rules)
    throw new Error(`${tests}/${rules} is not followed; delete it, and the files that it names`)
}
