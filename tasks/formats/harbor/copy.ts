/** COPY and ADD, as lines of a script that finds the build's context at /setup. */
import { existsSync, lstatSync, readdirSync, statSync } from 'node:fs'
import { basename, join, posix } from 'node:path'
import picomatch from 'picomatch'
import { readText } from '../../../trajectories/base/input.ts'
import { execForm, type Instruction, NeedsEngine, wordsOf } from './instructions.ts'
import { expand, expandHeredoc, scriptWord, settled, type Variables } from './variables.ts'

/** Each takes a source, a target and a mode, which may be empty. */
export const COPY_FUNCTIONS = `copy_file() {
  local to=$2; if [ -d "$to" ]; then to=$to/\${1##*/}; fi
  mkdir -p -- "$(dirname -- "$to")"; rm -f -- "$to"; cp -p -- "$1" "$to"
  if [ "$3" ]; then chmod -- "$3" "$to"; fi
}
copy_folder() {
  mkdir -p -- "$2"
  (shopt -s dotglob nullglob; for part in "$1"/*; do cp -RPp --remove-destination -- "$part" "$2/"; done)
  if [ "$3" ]; then
    (cd "$1"; find . -mindepth 1 ! -type l -print0) | (cd -- "$2"; xargs -0r chmod -- "$3")
  fi
}`

const ARCHIVE = /\.(tar(\.(gz|bz2|xz|zst))?|tgz|tbz2?|txz)$/
const GLOB = { dot: true, nobrace: true, noextglob: true, nonegate: true }

export function copyLines(instruction: Instruction, context: string, known: Variables): string[] {
  const { keyword, flags, heredocs } = instruction
  // A task runs as one user, so --chown has nothing to do.
  const [flag] = flags.find(([name]) => !['chmod', 'chown', 'link'].includes(name)) ?? []
  if (flag) throw new NeedsEngine(`${keyword} --${flag}`)
  const mode = settled(expand(new Map(flags).get('chmod') ?? '', known))

  const text = heredocs.reduce((rest, { opener }) => rest.replace(opener, ''), instruction.text)
  const words = (execForm(text) ?? wordsOf(text)).map((word) => expand(word, known))
  const target = words.pop()
  if (!target || words.length + heredocs.length === 0) {
    throw new Error(`${keyword} needs a source and a target`)
  }
  const isIgnored = ignoredIn(context)
  const sources = words.flatMap((word) => find(settled(word), context, isIgnored))
  const isFolder = /(^|\/)\.{0,2}$/.test(target) || sources.length + heredocs.length > 1
  const placeOf = (name: string): string => (isFolder ? `${target}/${basename(name)}` : target)
  const call = (...parts: string[]): string => parts.map(scriptWord).join(' ')

  /** A folder gives its content, not itself. */
  function folder(path: string, to: string): string[] {
    const inside = (recursive: boolean): string[] =>
      readdirSync(join(context, path), { recursive, encoding: 'utf8' }).sort()
    if (!isIgnored || !inside(true).some((name) => isIgnored(join(path, name)))) {
      return [`copy_folder ${call(join('/setup', path), to, mode)}`]
    }
    const children = inside(false).flatMap((name) => {
      const child = join(path, name)
      if (lstatSync(join(context, child)).isDirectory()) {
        const lines = folder(child, `${to}/${name}`)
        return isIgnored(child) && lines.length === 1 ? [] : lines
      }
      return isIgnored(child) ? [] : [`copy_file ${call(`/setup/${child}`, `${to}/${name}`, mode)}`]
    })
    return [`mkdir -p -- ${call(to)}`, ...children]
  }

  const copied = sources.flatMap((path) => {
    if (statSync(join(context, path)).isDirectory()) return folder(path, target)
    return keyword === 'ADD' && ARCHIVE.test(path)
      ? [`mkdir -p -- ${call(target)}`, `tar -xof ${call(`/setup/${path}`)} -C ${call(target)}`]
      : [`copy_file ${call(`/setup/${path}`, placeOf(path), mode)}`]
  })
  const written = heredocs.flatMap(({ name, body, isQuoted }) => [
    `here=$(mktemp -d); printf %s ${call(isQuoted ? body : expandHeredoc(body, known))} > "$here/${name}"`,
    `copy_file "$here/${name}" ${call(placeOf(name), mode)}; rm -r "$here"`,
  ])
  return [...copied, ...written]
}

type Ignored = ((path: string) => boolean) | undefined

/** The paths of the context that a source names. As in Docker, `..` cannot leave it. */
function find(source: string, context: string, isIgnored: Ignored): string[] {
  if (/^(\w+:\/\/|git@)/.test(source)) {
    throw new NeedsEngine(`the download of ${source}`)
  }
  const isGlob = (part: string): boolean => /[*?[]/.test(part)
  const matches = (folder: string, part: string): string[] => {
    const path = join(context, folder)
    if (!isGlob(part)) return existsSync(join(path, part)) ? [part] : []
    const fits = picomatch(part, GLOB)
    return statSync(path).isDirectory() ? readdirSync(path).filter((name) => fits(name)) : []
  }
  const found = posix
    .resolve('/', source)
    .split('/')
    .reduce(
      (paths, part) => paths.flatMap((path) => matches(path, part).map((name) => join(path, name))),
      ['.'],
    )
    .filter((path) => !isIgnored?.(path) || statSync(join(context, path)).isDirectory())
  if (found.length > 0 || isGlob(source)) return found.sort()
  throw new Error(`there is no ${source} in environment/, or .dockerignore leaves it out`)
}

/** The last pattern that fits a path, or a folder above it, decides. */
function ignoredIn(context: string): Ignored {
  const file = join(context, '.dockerignore')
  if (!existsSync(file)) return undefined
  const rules = readText(file)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'))
    .map((line) => {
      const pattern = posix.resolve('/', line.replace(/^!/, '')).slice(1) || '.'
      return { ignores: !line.startsWith('!'), fits: picomatch([pattern, `${pattern}/**`], GLOB) }
    })
  return (path) => rules.findLast(({ fits }) => fits(path))?.ignores ?? false
}
