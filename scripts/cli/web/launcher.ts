/** Runs the built command detached, and keeps what it prints in `jobs/<id>/` of the home. */

import { execFileSync, spawn } from 'node:child_process'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { argsOf, commandLine, flagsOf, type JobRequest } from '../../../reports/web/job-request.ts'
import type { Job, Launcher } from '../../../reports/web/server/jobs.ts'
import { ifReadable } from '../../../runtime/sandbox/paths.ts'
import { makeHome } from '../../../runtime/workbench.ts'
import { packageFile } from '../../../trajectories/base/package-files.ts'
import { parseJson } from '../../../trajectories/log/exchange.ts'
import { newId } from '../../../trajectories/store/home.ts'
import type { Settings } from '../settings.ts'

const JOB_VERSION = 1
const LISTED = 20
const TAIL_BYTES = 6000

const JobFile = z.object({
  version: z.literal(JOB_VERSION),
  args: z.array(z.string()),
  pid: z.int(),
})

/** By exit status. */
const ENDINGS: Record<string, Job['status']> = { 0: 'completed', 2: 'failed' }

/** Nobody waits for the command, so a shell notes how it ended. `$0` is the job's folder. */
const SHELL = '"$@" > "$0/output" 2>&1; echo $? > "$0/status"'

export function launcherFor(settings: Settings): Launcher {
  const { home } = settings
  const folder = join(home, 'jobs')
  return {
    launch(request) {
      const id = newId('job')
      const place = join(makeHome(home), 'jobs', id)
      fs.mkdirSync(place, { recursive: true })
      const args = argsOf(request).toSpliced(1, 0, ...flagsOf(passedOn(request, settings)))
      const command = [process.execPath, packageFile('dist/theseus.js'), ...args]
      const shell = spawn('sh', ['-c', SHELL, place, ...command], {
        detached: true,
        stdio: 'ignore',
      })
      shell.unref()
      const file = { version: JOB_VERSION, args, pid: shell.pid }
      fs.writeFileSync(join(place, 'job.json'), JSON.stringify(file))
      return id
    },
    jobs: () =>
      (fs.existsSync(folder) ? fs.readdirSync(folder) : [])
        .sort()
        .slice(-LISTED)
        .reverse()
        .flatMap((id) => readJob(join(folder, id), id) ?? []),
  }
}

/** New work uses the model that `ui` was given. Resumed or continued work keeps its own. */
function passedOn({ command, options }: JobRequest, settings: Settings): JobRequest['options'] {
  const home = settings.flagged.includes('home') ? settings.home : undefined
  const { model, prices, 'base-url': url } = settings
  const isNew = ['evolve', 'eval', 'ablate'].includes(command) && !options?.continue
  return { home, ...(isNew && { model, prices, 'base-url': url }) }
}

function readJob(place: string, id: string): Job | undefined {
  const file = JobFile.safeParse(parseJson(tailOf(join(place, 'job.json'), Infinity))).data
  if (!file) return undefined
  // In this order, or a job that ends in between would seem to have been killed.
  const isAlive = commandOf(file.pid)?.includes(id)
  const exit = tailOf(join(place, 'status')).trim()
  return {
    id,
    command: commandLine(file.args),
    status: ENDINGS[exit] ?? (isAlive && !exit ? 'running' : 'unfinished'),
    output: tailOf(join(place, 'output')),
  }
}

/** A slim Linux has no `ps`, and a Mac no /proc. */
const commandOf = (pid: number): Buffer | undefined =>
  ifReadable(() =>
    process.platform === 'linux'
      ? fs.readFileSync(`/proc/${pid}/cmdline`)
      : execFileSync('ps', ['-ww', '-o', 'args=', '-p', `${pid}`]),
  )

const tailOf = (path: string, bytes = TAIL_BYTES): string =>
  fs.existsSync(path) ? fs.readFileSync(path).subarray(-bytes).toString() : ''
