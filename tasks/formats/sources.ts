/** What a task takes from outside its own text: folders, a repository and an image. */
import { existsSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { runGit, withUserSettings } from '../git.ts'
import { FOLDER_FIELDS, type UnsplitTask } from '../task.ts'

/** An image in a file or folder: its transport, its path, and any tag. */
const LOCAL_IMAGE = /^(oci|oci-archive|docker-archive):([^:]+)(.*)$/
const REMOTE_REPO = /^(https?|ssh|git):\/\/|^[\w.-]+@[\w.-]+:/

/** Gives each path of this machine that the task names to `move`, and puts the result in its place. */
export function withPaths<T extends Partial<UnsplitTask>>(
  task: T,
  move: (path: string) => string,
): T {
  const moved: Partial<UnsplitTask> = {}
  for (const field of FOLDER_FIELDS) if (task[field]) moved[field] = move(task[field])
  if (task.taskSteps) moved.taskSteps = task.taskSteps.map((step) => withPaths(step, move))
  if (task.repo && !REMOTE_REPO.test(task.repo)) moved.repo = move(task.repo)
  const [, transport, path, tag] = task.image?.match(LOCAL_IMAGE) ?? []
  if (path) moved.image = `${transport}:${move(path)}${tag}`
  return { ...task, ...moved }
}

export function pathsOf(task: UnsplitTask): string[] {
  const paths: string[] = []
  withPaths(task, (path) => paths.at(paths.push(path) - 1) as string)
  return paths
}

export const isLocalImage = (image: string): boolean => LOCAL_IMAGE.test(image)

/** Makes the task's paths absolute, and its commit a hash. Throws if one of them leads nowhere. */
export function anchored(written: UnsplitTask, folder: string): UnsplitTask {
  const task = withPaths(written, (path) => resolve(folder, path))
  const missing = pathsOf(task).find((path) => !existsSync(path))
  if (missing) throw new Error(`there is no ${missing}; paths are relative to the task file`)
  const file = FOLDER_FIELDS.find((field) => task[field] && !statSync(task[field]).isDirectory())
  if (file) throw new Error(`"${file}" must be a folder`)
  if (task.repo && task.folder) throw new Error('give "repo" or "folder", not both')
  if (task.dockerFolder && task.install)
    throw new Error('give "dockerFolder" or "install", not both; "setup" can follow either')
  if (task.commit && !task.repo) throw new Error('"commit" needs a "repo"')
  if (task.installCommit && (!task.repo || task.installFolder))
    throw new Error('"installCommit" needs a "repo", and takes the place of "installFolder"')
  if (!task.repo) return task
  const installCommit = task.installCommit && { installCommit: pin(task.repo, task.installCommit) }
  return { ...task, commit: pin(task.repo, task.commit), ...installCommit }
}

function pin(repo: string, commit = 'HEAD'): string {
  if (/^[0-9a-f]{40}$/i.test(commit)) return commit.toLowerCase()
  if (REMOTE_REPO.test(repo)) throw new Error('a "repo" by URL needs a "commit" of 40 hex digits')
  try {
    const args = ['rev-parse', '--verify', '--end-of-options', `${commit}^{commit}`]
    return runGit(repo, args, { env: withUserSettings() }).trim()
  } catch {
    throw new Error(`${repo} is no git repository, or has no commit "${commit}"`)
  }
}
