/** What lies where in a sandbox, whatever makes it. */
import { existsSync, realpathSync } from 'node:fs'
import { realPaths } from './paths.ts'
import type { Mount } from './sandbox.ts'

/** A mount, or a new folder in memory. */
export type Layer = Mount | { target: string; bytes: number }

export const SYSTEM_PATHS = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'],
  ...['alternatives', 'group', 'hosts', 'ld.so.cache', 'passwd'].map((name) => `/etc/${name}`),
]

/** Names and certificates. */
export const NETWORK_PATHS = [
  'nsswitch.conf',
  'pki',
  'resolv.conf',
  'ssl/certs',
  'ssl/openssl.cnf',
].map((name) => `/etc/${name}`)

export const TMP_BYTES = 256 * 2 ** 20
export const FILE_BYTES = 2 ** 30
/** Room for the places of mounts, and no more. */
export const EMPTY_BYTES = 2 ** 16

export const inPlace = (path: string): Mount => ({ source: path, target: path })

/** With their real sources, since /lib often shows a part of /usr a second time. */
export const systemMounts = (paths: string[]): Mount[] =>
  paths
    .filter((path) => existsSync(path))
    .map((path) => ({ source: realpathSync(path), target: path }))

/** Each cover, at every place where a mount shows its target. */
export const coversOf = (covers: Mount[], mounts: Mount[]): Mount[] =>
  covers.flatMap(({ source, target: path, writable }) =>
    showing(path, mounts).map((mount) => ({
      source,
      target: placeIn(mount, path),
      writable: writable && mount.writable,
    })),
  )

/** Where the mounts show each hidden path. Longer paths go first, while the folders around them can still be seen. */
export const blanksOf = (hidden: string[], mounts: Mount[]): { path: string; seen: string }[] =>
  realPaths(hidden)
    .sort((a, b) => b.length - a.length)
    .flatMap((path) => showing(path, mounts).map((mount) => ({ path, seen: placeIn(mount, path) })))

const showing = (path: string, mounts: Mount[]): Mount[] =>
  mounts.filter(({ source }) => path.startsWith(`${source}/`))

const placeIn = ({ source, target }: Mount, path: string): string =>
  target + path.slice(source.length)
