/** How long a rollout takes to start, up to the end of its first command, on an empty root and on one of 1 GB. */
import { strictEqual } from 'node:assert'
import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { openEnvironment, runAsAgent } from '../../evals/environments/task-environment.ts'
import { HOSTED } from '../../runtime/workbench.ts'
import { loadSuite } from '../../tasks/suite.ts'
import type { Task } from '../../tasks/task.ts'
import { median, rounded, times } from './figures.ts'
import { scratchFolder } from './files.ts'

const ROUNDS = 21
/** 20,000 files, which make 1 GiB. */
const LARGE = { folders: 200, files: 100, bytes: 53_688 }

const folder = scratchFolder()
process.env.XDG_CACHE_HOME = join(folder, 'cache')
process.env.THESEUS_SANDBOX = 'bubblewrap'

/** The empty root has only what a command needs. */
const EMPTY = `mkdir -p root/bin; for program in bash cat ls; do
  cp -L /bin/$program root/bin/; ldd /bin/$program | grep -o '/[^ ]*' | xargs -I{} cp -Ln --parents {} root/ || :
done; umoci init --layout layout`
const sh = (script: string) => execFileSync('bash', ['-ec', script], { cwd: folder })
const pack = (tag: string) =>
  sh(`umoci new --image layout:${tag}; umoci insert --rootless --image layout:${tag} root /`)

sh(EMPTY)
pack('empty')
const content = Buffer.alloc(LARGE.bytes, randomBytes(64))
for (const path of times(LARGE.folders, (index) => join(folder, 'root/data', `${index}`))) {
  mkdirSync(path, { recursive: true })
  for (const name of times(LARGE.files, String)) writeFileSync(join(path, name), content)
}
pack('large')

const rows = ['empty', 'large'].map((id) => ({
  ...{ id, instruction: id, verify: 'true' },
  image: `oci:layout:${id}`,
}))
writeFileSync(join(folder, 'tasks.json'), JSON.stringify(rows))
const { tasks } = loadSuite(join(folder, 'tasks.json'))
const options = {
  ...{ limits: HOSTED.limits, givenLimits: {}, hidden: [], say: console.error },
  network: { setup: false, tasks: false },
}

const startMs = (task: Task): Promise<number> =>
  Effect.gen(function* () {
    const begun = performance.now()
    const ended = yield* runAsAgent(yield* openEnvironment(task, options), 'ls /bin')
    strictEqual(typeof ended !== 'string' && ended.exitCode, 0)
    return performance.now() - begun
  }).pipe(Effect.scoped, Effect.runPromise)

// The first start unpacks the image. After that the two take turns, so that any load falls on both.
for (const task of tasks) await startMs(task)
const measured = tasks.map((): number[] => [])
for (let round = 0; round < ROUNDS; round++)
  for (const [index, task] of tasks.entries()) measured[index]?.push(await startMs(task))
const [emptyMs = 0, largeMs = 0] = measured.map(median)
console.table({
  'start of a rollout': {
    'empty root, ms': rounded(emptyMs),
    '1 GB root, ms': rounded(largeMs),
    ratio: rounded(largeMs / emptyMs),
  },
})
