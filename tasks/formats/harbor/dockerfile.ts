/** Turns a Dockerfile of one stage and one user into an image, and a script that does the rest without Docker. */
import { dirname, posix } from 'node:path'
import { at, readText } from '../../../trajectories/base/input.ts'
import { shellWord } from '../../../trajectories/base/shell-word.ts'
import type { UnsplitTask } from '../../task.ts'
import { COPY_FUNCTIONS, copyLines } from './copy.ts'
import { execForm, type Instruction, instructionsOf, NeedsEngine, wordsOf } from './instructions.ts'
import { envValue, expand, imageVariables, scriptWord, settled } from './variables.ts'

/** What the instructions so far have set. */
interface Build {
  context: string
  image?: string
  workdir?: string
  shell: string[]
  entryPoint?: string[]
  /** What only an engine can do. */
  causes: string[]
  /** The ARGs above FROM, which the stage sees only if it names them again. */
  outer: Map<string, string>
  args: Map<string, string>
  env: Map<string, string>
}

const IGNORED = /^(CMD|EXPOSE|HEALTHCHECK|LABEL|MAINTAINER|ONBUILD|STOPSIGNAL|VOLUME)$/
/** An ENTRYPOINT that only waits, or hands over to the command. */
const IDLE =
  /^((\S*\/)?((ba)?sh( -l?c?)?|env|(tini|dumb-init)( --)?|sleep \w+|tail -f \/dev\/null))?$/

const known = ({ args, env }: Build): Map<string, string> => new Map([...args, ...env])
const setVariable = (name: string, value: string): string =>
  `variables+=(${scriptWord(`${name}=${value}`)})`

/** Each notes what its instruction sets, and returns its lines of the script. */
const STEPS: Record<string, (instruction: Instruction, build: Build) => string[]> = {
  FROM({ text }, build) {
    if (build.image) throw new NeedsEngine('several stages')
    build.image = settled(expand(wordsOf(text)[0] ?? '', build.args))
    if (['', 'scratch'].includes(build.image)) throw new NeedsEngine('an empty image')
    build.outer = build.args
    build.args = new Map()
    return []
  },
  ARG: ({ text }, build) =>
    wordsOf(text).flatMap((word) => {
      const [name = '', written] = word.split(/=(.*)/)
      const given = written === undefined ? build.outer.get(name) : expand(written, known(build))
      const value = given ?? PLATFORM[name]
      build.args.set(name, value ?? build.args.get(name) ?? '')
      const isSeen = value !== undefined && build.image && !build.env.has(name)
      return isSeen ? [setVariable(name, value)] : []
    }),
  ENV({ text }, build) {
    const before = known(build)
    const [, only, rest] = text.match(/^([^\s=]+)\s+(.*)/) ?? []
    const pairs = only ? [[only, rest]] : wordsOf(text).map((word) => word.split(/=(.*)/))
    return pairs.map(([name = '', written]) => {
      if (written === undefined) throw new Error(`write ${name}=value, with quotes around spaces`)
      const value = expand(written, before)
      build.env.set(name, value)
      return setVariable(name, value)
    })
  },
  WORKDIR({ text }, build) {
    build.workdir = posix.resolve(build.workdir ?? '/', settled(expand(text, known(build))))
    return [`mkdir -p ${shellWord(build.workdir)}; cd ${shellWord(build.workdir)}`]
  },
  SHELL({ text }, build) {
    const words = execForm(text)
    if (!words) throw new Error('SHELL needs a list such as ["/bin/bash", "-c"]')
    build.shell = words
    return []
  },
  USER({ text }, build) {
    if (/^(root|0)(:|$)/.test(expand(text, known(build)))) return []
    throw new NeedsEngine(`USER ${text}`)
  },
  ENTRYPOINT({ text }, build) {
    const isIdle = IDLE.test(execForm(text)?.join(' ') ?? text)
    build.entryPoint = isIdle ? undefined : (execForm(text) ?? [...build.shell, text])
    return []
  },
  RUN: runLines,
  COPY: (instruction, build) => copyLines(instruction, build.context, known(build)),
  ADD: (instruction, build) => copyLines(instruction, build.context, known(build)),
}

const ARCHITECTURE = process.arch === 'x64' ? 'amd64' : process.arch
/** The ARGs that Docker fills in. */
const PLATFORM: Record<string, string> = {
  TARGETOS: 'linux',
  TARGETARCH: ARCHITECTURE,
  TARGETPLATFORM: `linux/${ARCHITECTURE}`,
}

function runLines({ text, flags, heredocs }: Instruction, { shell }: Build): string[] {
  const flag = flags
    .map((parts) => parts.join('='))
    .find((flag) => !/^network=|^mount=.*type=(cache|tmpfs)/.test(flag))
  if (flag) throw new NeedsEngine(`RUN --${flag}`)
  const run = `env "\${variables[@]}"`
  const script = text === heredocs[0]?.opener ? heredocs[0].body : undefined
  if (script?.startsWith('#!')) {
    const save = `here=$(mktemp); printf %s ${shellWord(script)} > "$here"; chmod +x "$here"`
    return [save, `${run} "$here"; rm "$here"`]
  }
  const command = script ?? [text, ...heredocs.map(({ body, name }) => body + name)].join('\n')
  return [`${run} ${(execForm(text) ?? [...shell, command]).map(shellWord).join(' ')}`]
}

function follow(file: string, instructions: Instruction[]): Build & { script: string } {
  const build: Build = {
    context: dirname(file),
    shell: ['/bin/sh', '-c'],
    causes: [],
    outer: new Map(),
    args: new Map(),
    env: new Map(),
  }
  const lines = instructions.flatMap((instruction) => {
    const { keyword, line } = instruction
    if (IGNORED.test(keyword)) return []
    const step = at(`${file} line ${line}`, () => {
      if (!STEPS[keyword]) throw new Error(`${keyword} is no instruction`)
      try {
        return STEPS[keyword](instruction, build)
      } catch (error) {
        if (!(error instanceof NeedsEngine)) throw error
        build.causes.push(`${error.message} (Dockerfile line ${line})`)
        return []
      }
    })
    // The output of a setup that failed then ends near the line at fault.
    return does(instruction) ? [`echo 'Dockerfile line ${line}: ${keyword}'`, ...step] : step
  })
  if (build.image === undefined) throw new Error(`${file}: there is no FROM`)
  return { ...build, script: lines.join('\n') }
}

const does = ({ keyword }: Instruction): boolean => ['RUN', 'COPY', 'ADD'].includes(keyword)

function read(file: string): Instruction[] {
  const text = readText(file)
  return at(file, () => instructionsOf(text))
}

export interface Translated extends Pick<UnsplitTask, 'image' | 'workdir' | 'env'> {
  /** Builds the rest, with the Dockerfile's folder at /setup. */
  script?: string
  /** Starts its entry point. */
  entry?: string
  causes: string[]
}

/**
 * `overrides` are the variables that the task sets once the image is built. `built` is an image
 * that was made from this Dockerfile, which then only tells how to run it.
 */
export function readDockerfile(
  file: string,
  overrides: Record<string, string>,
  built?: string,
): Translated {
  const instructions = built ? howToRun(read(file)) : read(file)
  const { image, workdir, script, causes, entryPoint, ...build } = follow(file, instructions)
  const common = { workdir, causes, entry: entryPoint && starting(entryPoint) }
  if (built) return { ...common, image: built, env: overrides }
  const own = at(file, () => [...build.env].map(([name, value]) => [name, envValue(value)]))
  const env = { ...Object.fromEntries(own), ...overrides }
  if (!instructions.some(does)) return { ...common, image, env }

  // Docker has not made the folder yet, and `RUN mkdir /app` counts on that.
  const start = workdir ? [`cd /; rmdir ${shellWord(workdir)} 2>/dev/null || true`] : []
  const lines = [COPY_FUNCTIONS, ...imageVariables(script, env), ...start, script]
  return { ...common, image, env, script: lines.join('\n') }
}

function howToRun(all: Instruction[]): Instruction[] {
  const from = all.findLast(({ keyword }) => keyword === 'FROM')
  const user = all.findLast(({ keyword }) => keyword === 'USER')
  return all.filter(
    (it) =>
      it.keyword === 'ARG' ||
      it === from ||
      (it.line > (from?.line ?? 0) &&
        (it === user || /^(ENV|WORKDIR|ENTRYPOINT)$/.test(it.keyword))),
  )
}

/** It waits until the entry point hands over to its command, for five seconds at most, since some never do. */
const starting = (entryPoint: string[]): string =>
  `${entryPoint.map(shellWord).join(' ')} sh -c ': > /dev/shm/.up; sleep infinity' &
for _ in {1..100}; do [ ! -e /dev/shm/.up ] && kill -0 $! 2>/dev/null || break; sleep 0.05; done`
