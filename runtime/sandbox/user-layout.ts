/** What a program of the user's own sees of the machine. */
import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { EMPTY_BYTES, inPlace, type Layer, NETWORK_PATHS, SYSTEM_PATHS } from './layout.ts'
import { isWithin, outermost, realPaths } from './paths.ts'
import type { UserView } from './sandbox.ts'

export interface Link {
  path: string
  to: string
}

export interface UserLayout {
  /** At their real paths. Of two, the one with the longer path comes later, and lies on top. */
  layers: Layer[]
  /** The layers that are only there to cover a folder. */
  emptied: string[]
  /** Those on the way to the mounts. */
  links: Link[]
  /** What the mounts would show, and must be blanked out. */
  hidden: string[]
}

const TMP_BYTES = 2 ** 30
/** bubblewrap takes 9000 arguments, and ever longer for each mount. */
const MAX_HIDDEN = 400

/** Not /etc/profile, with which a login shell would forget its PATH. */
export const USERS_SYSTEM = [
  ...SYSTEM_PATHS,
  ...NETWORK_PATHS,
  ...['ca-certificates', 'gai.conf', 'localtime', 'os-release'].map((name) => `/etc/${name}`),
  ...['/etc/claude-code', '/etc/codex', '/nix/store'],
]
/** Where a container usually has its project. */
const SOURCES = ['/usr/src', '/usr/local/src']

/** It is shown no system, unless that is among the view's paths. */
export function userLayoutOf({ mounts, ...view }: UserView): UserLayout {
  const hidden = outermost(realPaths(view.hidden))
  const shown = view.shown
    .map((path) => resolve(path))
    .filter((path) => existsSync(path) && !hidden.some((it) => isWithin(it, realOf(path))))
  const ofMachine: Layer[] = [...new Set(shown.map(realOf))].map(inPlace)
  const emptied = realPaths(SOURCES)
  const layers = [
    { target: '/tmp', bytes: TMP_BYTES },
    ...emptied.map((target) => ({ target, bytes: EMPTY_BYTES })),
    ...mounts.map((mount) => ({ ...mount, target: realOf(mount.target) })),
    ...ofMachine,
  ].sort((a, b) => a.target.length - b.target.length)
  const isSeen = (path: string): boolean =>
    ofMachine.includes(layers.findLast(({ target }) => isWithin(target, path)) as Layer)
  const links = new Set([...shown, ...mounts.map(({ target }) => target)].flatMap(linksTo))
  return {
    layers,
    emptied,
    links: [...links].filter((it) => !isSeen(it)).map((path) => ({ path, to: readlinkSync(path) })),
    hidden: fewEnough(hidden.filter(isSeen)),
  }
}

/** With the links resolved, as far as the path exists. */
const realOf = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realOf(dirname(path)), basename(path))

/** Every link on the way to a path. A program finds its own files by following them. */
function linksTo(path: string): string[] {
  if (path === '/') return []
  const here = join(realOf(dirname(path)), basename(path))
  const isLink = existsSync(here) && lstatSync(here).isSymbolicLink()
  const onward = isLink ? [here, ...linksTo(resolve(dirname(here), readlinkSync(here)))] : []
  return [...linksTo(dirname(path)), ...onward]
}

/** Of too many paths, the deepest give way to the folders around them. */
function fewEnough(paths: string[]): string[] {
  const few = outermost(paths)
  if (few.length <= MAX_HIDDEN) return few
  const depthOf = (path: string): number => path.split('/').length
  const deepest = few.reduce((most, path) => Math.max(most, depthOf(path)), 0)
  return fewEnough(few.map((path) => (depthOf(path) === deepest ? dirname(path) : path)))
}
