/** The bundled `repo` suite: a YAML file for each task, in a folder for each language. */
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { packageFile } from '../../../trajectories/base/package-files.ts'
import { readTasks } from '../../formats/index.ts'
import { WARM_GO } from '../../formats/warm-go.ts'
import type { UnsplitTask } from '../../task.ts'

export const REPO_SCOPE =
  'multi-file tasks in Python, JavaScript, Go, Rust and C like those of the repo suite'

export function repoTasks(): UnsplitTask[] {
  const folder = packageFile('tasks/suites/repo')
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.yaml'))
    .sort()
    .flatMap((name) => readTasks(join(folder, name)).tasks)
    .map((task) => (task.needs?.includes('go') ? { ...task, install: WARM_GO } : task))
}
