/** Finds the user's compilers and interpreters, so that a sandbox can show them read-only. */
import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join, resolve } from 'node:path'
import { askGit } from '../../tasks/git.ts'
import { ifReadable, isWithin, leadsThrough, outermost } from './paths.ts'
import { systemImage } from './sandbox.ts'

export interface Toolchains {
  folders: string[]
  variables: Record<string, string>
  /** Files in those folders that may hold a password or a token. */
  secrets: string[]
}

/** How toolchains find their files, with the default below a home. The sandbox's home is another. */
const HOMES: Record<string, string | undefined> = {
  ASDF_DATA_DIR: '.asdf',
  CARGO_HOME: '.cargo',
  GOMODCACHE: `${process.env.GOPATH?.split(':')[0] || 'go'}/pkg/mod`,
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  RUSTUP_HOME: '.rustup',
  UV_PYTHON_INSTALL_DIR: '.local/share/uv/python',
  VOLTA_HOME: '.volta',
  CONDA_PREFIX: undefined,
  GOROOT: undefined,
  JAVA_HOME: undefined,
  VIRTUAL_ENV: undefined,
}

const SECRETS = [
  '.condarc',
  '.env',
  '.npmrc',
  'credentials',
  'credentials.toml',
  'etc/npmrc',
  'pip.conf',
]
/** Folders of /etc that a distribution's toolchains link to. */
const SETTINGS = /^(java.*|maven|groovy|perl|php|python[\d.]*|R)$/
const SYSTEM = /^\/(usr|s?bin)(\/|$)/

/** `shown` are further folders that the user names. */
export function findToolchains(workspace: string, shown: string[]): Toolchains {
  // The machine's programs do not run on another system.
  if (systemImage())
    return {
      folders: outermost(shown.map((folder) => resolve(folder))),
      variables: {},
      secrets: [],
    }
  const path = (process.env.PATH ?? '').split(':').filter(isAbsolute)
  const homes = Object.entries(HOMES).flatMap(([name, usual]) => {
    const folder = process.env[name] ?? (usual && resolve(homedir(), usual))
    return folder && isAbsolute(folder) && existsSync(folder) ? [[name, folder] as const] : []
  })
  // The agent can write in the workspace, so no link from there may decide what it sees next time.
  const trusted = (folder: string): boolean =>
    existsSync(folder) && !leadsThrough(workspace, folder)
  const bins = path.filter((bin) => trusted(bin) && basename(bin) !== '.bin')
  const linked = bins
    .filter((bin) => !SYSTEM.test(bin) || bin === '/usr/local/bin')
    .flatMap(linkedFolders)

  const isPrivate = (folder: string): boolean =>
    [homedir(), workspace, '/tmp'].some((place) => isWithin(folder, place))
  const found = [
    ...[...bins, ...linked].map((bin) => installationOf(bin, isPrivate)),
    ...homes.map(([, folder]) => folder),
    ...readdirSync('/etc')
      .filter((name) => SETTINGS.test(name))
      .map((name) => `/etc/${name}`),
  ].filter((folder) => trusted(folder) && !SYSTEM.test(folder) && !isPrivate(folder))

  return {
    folders: outermost([...found, ...shown].map((folder) => resolve(folder))),
    variables: {
      ...Object.fromEntries(homes),
      PATH: [...new Set([...path, '/usr/bin', '/bin'])].join(':'),
    },
    secrets: found
      .flatMap((folder) => SECRETS.map((name) => join(folder, name)))
      .filter(existsSync),
  }
}

/**
 * A version manager's shim picks a version by the folder and the variables that it is started with,
 * and a task has neither. So the versions that the user gets go on the PATH, ahead of the shims.
 */
export function withoutShims(toolchains: Toolchains, programs: string[]): Toolchains {
  if (!toolchains.variables.PATH) return toolchains
  const path = toolchains.variables.PATH.split(':').flatMap((bin) => {
    const manager = bin.match(/(pyenv|rbenv|asdf)\/shims$/)?.[1]
    if (!manager) return bin
    const chosen = programs
      .filter((program) => existsSync(join(bin, program)))
      .map((program) => spawnSync(manager, ['which', program], { encoding: 'utf8' }))
      .flatMap(({ status, stdout }) => (status === 0 ? dirname(stdout.trim()) : []))
    return [...chosen, bin]
  })
  return {
    ...toolchains,
    variables: { ...toolchains.variables, PATH: [...new Set(path)].join(':') },
  }
}

/** Without it, a model that is asked to commit makes up an author. */
export function gitIdentity(workspace: string): Record<string, string> {
  const variables = ['name', 'email'].flatMap((field) => {
    const suffix = field.toUpperCase()
    const value =
      process.env[`GIT_AUTHOR_${suffix}`] ??
      askGit(workspace, ['config', `user.${field}`], process.env)?.trim()
    return value ? ['AUTHOR', 'COMMITTER'].map((role) => [`GIT_${role}_${suffix}`, value]) : []
  })
  return Object.fromEntries(variables)
}

/** The folder around a `bin`, unless that holds more than a toolchain. */
function installationOf(bin: string, isPrivate: (folder: string) => boolean): string {
  const around = dirname(bin)
  const isProject = existsSync(join(around, '.git')) && !basename(around).startsWith('.')
  const holdsMore = isPrivate(around) || isProject || basename(around) === '.local'
  return ['bin', 'shims'].includes(basename(bin)) && !holdsMore ? around : bin
}

/** The `bin` folders that links in this one lead to, as those of pipx do. */
function linkedFolders(bin: string): string[] {
  return (ifReadable(() => readdirSync(bin, { withFileTypes: true })) ?? [])
    .filter((entry) => entry.isSymbolicLink() && existsSync(join(bin, entry.name)))
    .map(({ name }) => dirname(realpathSync(join(bin, name))))
    .filter((folder) => basename(folder) === 'bin')
}
