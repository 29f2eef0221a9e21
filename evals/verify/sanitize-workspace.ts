/** Takes out of the agent's work the links that could lead the verifier to its own answers. */
import { chmodSync, lstatSync, readdirSync, readlinkSync, type Stats, unlinkSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { bytesOf, fromLatin1, isWithin, toLatin1 } from '../../runtime/sandbox/paths.ts'
import type { View } from '../../runtime/sandbox/sandbox.ts'

/** What the verifier has and the agent had not. */
const SECRET = /^\/(tests|logs\/verifier)(\/|$)/
/** Through these, a process reaches its own root and its open files. */
const OWN_VIEW = /^\/(proc$|dev\/(?!(null|zero|full|u?random)$))/
/** Where a verifier is likely to put files of its own. */
const SCRATCH = /^(\/var)?\/tmp\//
const AROUND_THOSE = /^\/(logs|dev|tmp|var\/tmp)?$/
const IN_SYSTEM = /^\/(usr|s?bin|lib\d*|etc\/alternatives)\//
/** As in Linux. */
const MOST_LINKS = 40

/**
 * `view` is the verifier's, and `folders` are the agent's in it. The links of `pristine`, the layers
 * of /app as the task made it, stay. Gives where the links led that were aimed at a secret.
 */
export function sanitizeWorkspace(view: View, folders: string[], pristine: string[]): string[] {
  const locked: [path: string, mode: number][] = []
  function* linksIn(folder: string): Generator<string> {
    const path = onHost(view, folder)
    const { mode } = lstatSync(bytesOf(path))
    if ((mode & 0o700) !== 0o700) {
      // A verifier that could not enter /app would start in /, where `tests` is its own.
      locked.unshift([path, folder === '/app' ? mode | 0o100 : mode])
      chmodSync(bytesOf(path), mode | 0o700)
    }
    for (const entry of readdirSync(bytesOf(path), { withFileTypes: true, encoding: 'buffer' })) {
      const inner = join(folder, entry.name.toString('latin1'))
      if (entry.isDirectory()) yield* linksIn(inner)
      else if (entry.isSymbolicLink()) yield inner
    }
  }
  function isTheTasks(link: string): boolean {
    const target = isWithin('/app', link) && targetOf(onHost(view, link))
    const isIn = (layer: string): boolean =>
      target === targetOf(join(toLatin1(layer), relative('/app', link)))
    return !!target && !target.includes('..') && pristine.some(isIn)
  }

  const forbidden = folders
    .flatMap((folder) => [...linksIn(folder)])
    .flatMap((link) => {
      const place = forbiddenEnd(view, link)
      return place && !isTheTasks(link) ? { link, place } : []
    })
  for (const { link } of forbidden) unlinkSync(bytesOf(onHost(view, link)))
  for (const [path, mode] of locked) chmodSync(bytesOf(path), mode)
  return forbidden.map(({ place }) => fromLatin1(place)).filter((place) => SECRET.test(place))
}

/** Follows a link as the verifier's sandbox would, and gives the place if it comes where it must not. */
function forbiddenEnd(view: View, link: string): string | undefined {
  const ahead = [link.slice(link.lastIndexOf('/') + 1)]
  let place = dirname(link)
  for (let links = 0; ahead.length > 0 && links <= MOST_LINKS; ) {
    place = join(place, ahead.shift() || '.')
    if (SECRET.test(place)) return [place, ...ahead].join('/')
    const target =
      view.alias && place === toLatin1(view.alias) ? '/app' : targetOf(onHost(view, place))
    const isToCome = !target && SCRATCH.test(place) && !statsOf(onHost(view, place))
    if (OWN_VIEW.test(place) || isToCome) return place
    if (!target) continue
    links++
    ahead.unshift(...target.split('/'))
    place = target.startsWith('/') ? '/' : dirname(place)
  }
  return AROUND_THOSE.test(place) ? place : undefined
}

/** Empty where the sandbox has nothing of the host's. A mount point is no link, whatever it is on the host. */
function onHost({ mounts, root }: View, path: string): string {
  const mount = mounts.findLast(({ target }) => isWithin(toLatin1(target), path))
  if (mount) return `${toLatin1(mount.source)}/.${path.slice(toLatin1(mount.target).length)}`
  if (root) return toLatin1(root) + path
  return IN_SYSTEM.test(path) ? path : ''
}

function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(bytesOf(path))
  } catch (error) {
    // A sandbox has shorter paths than the host, so it could follow a link that cannot be seen here.
    if ((error as NodeJS.ErrnoException).code === 'ENAMETOOLONG') throw error
    return undefined
  }
}

const targetOf = (path: string): string | undefined =>
  statsOf(path)?.isSymbolicLink() ? readlinkSync(bytesOf(path), 'latin1') : undefined
