/** One task in the format of Harbor and Terminal-Bench 2. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join, posix } from 'node:path'
import { hasCanary } from '../../../trajectories/base/canary.ts'
import { validate } from '../../../trajectories/base/input.ts'
import { Task, type UnsplitTask } from '../../task.ts'
import { anchored } from '../sources.ts'
import { type Config, checkVariables, networkOf, readConfig } from './config.ts'
import { collecting, waitingFor } from './scripts.ts'
import { readSteps, readWork } from './steps.ts'

const SEARCHED_BYTES = 2 ** 20
const FOR_DOCKER = /^(Dockerfile|(docker-)?compose\.ya?ml)$/

/** Throws the reason why the task cannot run. */
export function readHarborTask(id: string, folder: string): UnsplitTask {
  const config = readConfig(join(folder, 'task.toml'))
  const { agent, verifier, environment, metadata } = config
  const { workdir, env, mcp_servers: servers } = environment
  const work = config.steps.length > 0 ? readSteps(folder, config) : readWork(folder, config)
  const isOpen = (phase: Config['agent']): boolean => networkOf(phase, config) === 'public'
  if (!work.solution) checkWithoutSolution(config)
  const task = validate('the task', Task, {
    id,
    ...work,
    // skopeo takes a tag or a digest, where Docker takes both.
    image: environment.docker_image?.replace(/:[^:/@]+@/, '@') || undefined,
    ...filesIn(join(folder, 'environment')),
    workdir: (workdir && posix.resolve('/', workdir).replace(/^\/$/, '')) || undefined,
    env: Object.keys(env.values).length > 0 ? env.values : undefined,
    beforeAgent: waitingFor(environment.healthcheck),
    mcpServers: servers.length > 0 ? Object.fromEntries(servers) : undefined,
    network: isOpen(agent),
    verifyNetwork: isOpen(verifier),
    agentUser: agent.user,
    verifyUser: verifier.user,
    memoryMb: environment.memory_mb ?? environment.memory,
    sameMachine: true,
    graded: true,
    ...(config.steps.length === 0 && collecting(verifier.collect, verifier.timeout_sec)),
    family: (typeof metadata.category === 'string' && metadata.category.trim()) || undefined,
    canary: carriesCanary(folder) || undefined,
    metadata,
  })
  return anchored(task, folder)
}

function filesIn(folder: string): Pick<UnsplitTask, 'dockerFolder' | 'setup' | 'setupFolder'> {
  const names = existsSync(folder) ? readdirSync(folder) : []
  if (names.some((name) => FOR_DOCKER.test(name))) return { dockerFolder: folder }
  return names.length > 0 ? { setup: 'cp -RP /setup/. .', setupFolder: folder } : {}
}

/** Only a solution that passes can show that a task does without what it is not given. */
function checkWithoutSolution(config: Config): void {
  checkVariables('environment.env', config.environment.env)
  if (networkOf(config.verifier, config) === 'allowlist') {
    throw new Error(
      'task.toml: network_mode: the verifier would get no network in place of its allowlist; add a solution/solve.sh, to show that it does without',
    )
  }
}

const carriesCanary = (folder: string): boolean =>
  readdirSync(folder, { withFileTypes: true }).some((entry) => {
    const path = join(folder, entry.name)
    if (entry.isDirectory()) return carriesCanary(path)
    if (!entry.isFile() || statSync(path).size > SEARCHED_BYTES) return false
    return hasCanary(readFileSync(path, 'latin1'))
  })
