/** The user's commits, read in a scratch clone: nothing is written to theirs, and none of their settings runs. */
import { existsSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { itemsIn, runGit, withoutSettings, withUserSettings } from '../../tasks/git.ts'

const GIT_SECONDS = 600

export interface Commit {
  hash: string
  parents: string[]
  message: string
  changes: Change[]
}

export interface Change {
  path: string
  /** Added and removed. */
  lines: number
}

export class History {
  readonly repo: string
  private readonly clone: string

  /** `scratch` is an empty folder. */
  constructor(repo: string, scratch: string) {
    if (!existsSync(repo)) throw new Error('there is no such folder; clone the repository first')
    this.repo = realpathSync(repo)
    this.clone = join(scratch, 'clone')
    if (!['.git', 'objects'].some((name) => existsSync(join(repo, name))))
      throw new Error('it is not the top of a git repository; name the folder that holds .git')
    const clone = ['clone', '--quiet', '--bare', '--shared', '--template=', this.repo, this.clone]
    runGit(scratch, clone, { env: withUserSettings(), seconds: GIT_SECONDS })
    if (!this.git(['rev-parse', '--verify', '--quiet', 'HEAD'])) throw new Error('it has no commit')
  }

  /** Of the checked-out branch, the newest first. */
  hashes(): string[] {
    return this.git(['rev-list', 'HEAD']).trim().split('\n')
  }

  commit(hash: string): Commit {
    const [parents = '', message = ''] = this.git(['log', '-1', '--format=%P%x00%B', hash]).split(
      '\0',
    )
    const counts = this.git(['diff-tree', '-r', '-z', '--numstat', '--no-commit-id', hash])
    const changes = itemsIn(counts).map((item) => {
      const [added, removed, ...path] = item.split('\t')
      return { path: path.join('\t'), lines: Number(added) + Number(removed) || 0 }
    })
    return { hash, parents: parents.split(' ').filter(Boolean), message: message.trim(), changes }
  }

  files(hash: string): string[] {
    return itemsIn(this.git(['ls-tree', '-rz', '--name-only', hash]))
  }

  text(hash: string, path: string): string {
    return this.git(['cat-file', 'blob', `${hash}:${path}`])
  }

  /** The latest commit up to this one that changed any of the paths. */
  lastChange(hash: string, paths: string[]): string {
    return this.git(['rev-list', '-1', hash, '--', ...paths]).trim()
  }

  /** Those of the texts that no file of the commit has as whole words. */
  lacks(hash: string, texts: string[]): string[] {
    if (texts.length === 0) return []
    const found = this.git(['grep', '-IFwoh', '-f', '-', hash], texts.join('\n')).split('\n')
    return texts.filter((text) => !found.includes(text))
  }

  /** The lines that a commit added to these files (`+`), or removed from them (`-`). */
  lines(hash: string, paths: string[], sign: '+' | '-'): string[] {
    if (paths.length === 0) return []
    const marks = ['--output-indicator-new=>', '--output-indicator-old=<']
    return this.git(['diff-tree', '-p', '-U0', ...marks, hash, '--', ...paths])
      .split('\n')
      .filter((line) => line.startsWith(sign === '+' ? '>' : '<'))
      .map((line) => line.slice(1).trim())
  }

  /** The commits that wrote the lines which this one changes. */
  rewritten(hash: string, paths: string[]): string[] {
    const authors = paths.flatMap((path) => {
      const hunks = this.git(['diff-tree', '-p', '-U0', hash, '--', path])
      const ranges = [...hunks.matchAll(/^@@ -(\d+)(?:,([1-9]\d*))? /gm)].map(
        ([, start, length = 1]) => `-L${start},+${length}`,
      )
      const blame = ['blame', '-ls', '--root', ...ranges, `${hash}^`, '--', path]
      return ranges.length > 0 ? (this.git(blame).match(/^\w+/gm) ?? []) : []
    })
    return [...new Set(authors)]
  }

  /** Git writes it, since a file need not be UTF-8. */
  writePatch(hash: string, paths: string[], file: string): void {
    const patch = ['--patch', '--binary', '--ignore-submodules=all', `--output=${file}`]
    this.git(['diff-tree', ...patch, `${hash}^`, hash, '--', ...paths])
  }

  writeFiles(hash: string, paths: string[], folder: string): void {
    this.git(['read-tree', hash])
    const write = [`--work-tree=${folder}`, 'checkout-index', '-z', '--stdin']
    this.git(write, paths.map((path) => `${path}\0`).join(''))
  }

  private git(args: string[], input?: string): string {
    const env = { ...withoutSettings(), GIT_DIR: this.clone, GIT_LITERAL_PATHSPECS: '1' }
    return runGit(this.clone, args, { env, input, seconds: GIT_SECONDS })
  }
}
