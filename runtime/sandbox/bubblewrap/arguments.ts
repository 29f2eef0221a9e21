/** A view, as bubblewrap's arguments. */
import { statSync } from 'node:fs'
import { dirname } from 'node:path'
import { packageFile } from '../../../trajectories/base/package-files.ts'
import {
  blanksOf,
  coversOf,
  FILE_BYTES,
  NETWORK_PATHS,
  SYSTEM_PATHS,
  systemMounts,
  TMP_BYTES,
} from '../layout.ts'
import { BASH, ENVIRONMENT, isRoot, type Mount, type View } from '../sandbox.ts'

export function argumentsOf(view: View): string[] {
  const { root, network, variables, machine } = view
  return [
    ['--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
    machine?.keepsProcesses ? [] : ['--unshare-pid', ...(network ? [] : ['--unshare-net'])],
    ['--die-with-parent', '--hostname', 'sandbox', '--cap-drop', 'ALL', '--clearenv'],
    ...Object.entries({ ...ENVIRONMENT, ...variables }).map((variable) => [
      '--setenv',
      ...variable,
    ]),
    ...(root ? inImage(root, view) : onMachine(view)),
  ].flat()
}

function onMachine(view: View): string[][] {
  const { mounts, alias, hidden, network, memoryMb, processes, owner, machine } = view
  const dropsRoot = isRoot() && owner.uid !== 0
  const system = [...SYSTEM_PATHS, ...(network ? NETWORK_PATHS : [])]
  return [
    dropsRoot ? capabilities('SETUID', 'SETGID') : ['--unshare-user'],
    // Inside a machine, the user would otherwise be called root.
    machine && !isRoot()
      ? ['--uid', `${process.getuid?.()}`, '--gid', `${process.getgid?.()}`]
      : [],
    ['--dir', '/etc', '--dir', '/etc/ssl'],
    ...system.map((path) => ['--ro-bind-try', path, path]),
    DEVICES,
    tmpfs('/tmp'),
    ...bind(mounts),
    alias ? ['--dir', dirname(alias), '--symlink', '/app', alias] : [],
    ...cover(view.covers ?? [], mounts),
    ...blankOut(hidden, [...systemMounts(SYSTEM_PATHS), ...mounts]),
    ['--remount-ro', '/dev', '--remount-ro', '/', '--'],
    dropsRoot
      ? [
          'setpriv',
          `--reuid=${owner.uid}`,
          `--regid=${owner.gid}`,
          '--clear-groups',
          '--inh-caps=-all',
        ]
      : [],
    // Machines share an owner. This counts each sandbox's processes apart, and closes its /proc to the others.
    dropsRoot && machine ? ['unshare', '--map-current-user'] : [],
    [
      'prlimit',
      `--data=${memoryMb * 2 ** 20}`,
      `--fsize=${FILE_BYTES}`,
      `--nproc=${processes}`,
      '--core=0',
    ],
  ]
}

/** An image expects to be run by root, so its owner is given that name. It may have no `prlimit`. */
function inImage(root: string, { mounts, memoryMb, processes }: View): string[][] {
  return [
    ['--unshare-user', '--uid', '0', '--gid', '0', '--bind', root, '/'],
    capabilities('CHOWN', 'DAC_OVERRIDE', 'FOWNER'),
    DEVICES,
    ...bind(mounts),
    ['--remount-ro', '/dev', '--'],
    underUlimit(`-d ${memoryMb * 2 ** 10} -u ${processes}`),
  ]
}

/** Runs the program that follows with these limits, beside those on files and core dumps. */
export function underUlimit(limits = ''): string[] {
  return [...BASH, `ulimit ${limits} -f ${FILE_BYTES / 2 ** 10} -c 0; exec "$@"`, 'bash']
}

const capabilities = (...names: string[]): string[] =>
  names.flatMap((name) => ['--cap-add', `CAP_${name}`])

export function tmpfs(path: string, bytes = TMP_BYTES): string[] {
  return ['--perms', '1777', '--size', `${bytes}`, '--tmpfs', path]
}

export const DEVICES: string[] = ['--proc', '/proc', '--dev', '/dev', ...tmpfs('/dev/shm')]

/**
 * Folders on the way are made readable for all. One in /tmp becomes a mount point, which the agent
 * cannot replace with a link for the next sandbox to follow.
 */
function bind(mounts: Mount[]): string[][] {
  const made = new Set(['/', '/tmp'])
  const makeWayTo = (path: string): string[] => {
    const folder = dirname(path)
    if (made.has(folder)) return []
    made.add(folder)
    return [...makeWayTo(folder), dirname(folder) === '/tmp' ? '--tmpfs' : '--dir', folder]
  }
  return mounts.map(({ source, target, writable }) => {
    made.add(target)
    return [...makeWayTo(target), writable ? '--bind' : '--ro-bind', source, target]
  })
}

const cover = (covers: Mount[], mounts: Mount[]): string[][] =>
  coversOf(covers, mounts).map(({ source, target, writable }) => [
    writable ? '--bind-try' : '--ro-bind-try',
    source,
    target,
  ])

/** Without it, git would try to stash or clean a blanked folder, and fail. */
const IGNORE_ALL = packageFile('runtime/sandbox/bubblewrap/ignore-all.txt')

const blankOut = (paths: string[], mounts: Mount[]): string[][] =>
  blanksOf(paths, mounts).map(({ path, seen }) =>
    statSync(path).isDirectory()
      ? ['--tmpfs', seen, '--ro-bind', IGNORE_ALL, `${seen}/.gitignore`, '--remount-ro', seen]
      : ['--ro-bind', '/dev/null', seen],
  )
