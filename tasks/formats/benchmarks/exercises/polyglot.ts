/** Aider's polyglot benchmark: Exercism's exercises, as `<language>/exercises/practice/<name>`. */
import { existsSync, readdirSync, realpathSync } from 'node:fs'
import { basename, dirname, extname, join, relative } from 'node:path'
import { Record } from 'effect'
import { z } from 'zod'
import { at, readText, validate } from '../../../../trajectories/base/input.ts'
import type { Files } from '../../../task.ts'
import type { Format } from '../../format.ts'
import { type Exercise, readExercises } from './exercise.ts'
import { TRACKS } from './tracks.ts'

/** Aider's limit. */
const SECONDS = 180
const CONFIG = '.meta/config.json'
const DOCS = ['introduction.md', 'instructions.md', 'instructions.append.md']

const Paths = z.array(z.string()).min(1)
const Config = z.object({ files: z.object({ solution: Paths, test: Paths, example: Paths }) })

/** Gradle's wrapper, Catch, and what builds leave. */
const LEFT_OUT = /^(gradle.*|test|build|target|node_modules|__pycache__)$/
/** An exercise's settings do not list all of its tests. */
const TEST = /_test\.\w+$|^(tests|benches|src\/test)\//

/** It takes the whole repository, one language's folder, or any folder below that. */
export const polyglot: Format = ({ path, isFolder }) => {
  const folders = isFolder ? exercisesIn(realpathSync(path)) : []
  if (folders.length === 0) return undefined
  return readExercises(
    path,
    "Exercism's exercises, like those of Aider's polyglot benchmark",
    folders.map((folder) => [`${languageOf(folder)}/${basename(folder)}`, () => read(folder)]),
  )
}

const languageOf = (exercise: string): string => basename(join(exercise, '../../..'))

function exercisesIn(folder: string): string[] {
  if (dirname(folder).endsWith('/exercises/practice')) return [folder]
  const below = ['.', 'practice', 'exercises/practice']
  return [...below, ...Object.keys(TRACKS).map((language) => `${language}/exercises/practice`)]
    .map((path) => join(folder, path))
    .filter((path) => path.endsWith('/exercises/practice') && existsSync(path))
    .flatMap((path) => readdirSync(path, { withFileTypes: true }).map((entry) => ({ path, entry })))
    .filter(({ entry }) => entry.isDirectory() && !entry.name.startsWith('.'))
    .map(({ path, entry }) => join(path, entry.name))
    .sort()
}

function read(folder: string): Omit<Exercise, 'id'> {
  const language = languageOf(folder)
  const track = TRACKS[language]
  if (!track)
    throw new Error(`${folder}: its language must be one of ${Object.keys(TRACKS).join(', ')}`)
  const text = (path: string): string => readText(join(folder, path))
  const [place, written] = [join(folder, CONFIG), text(CONFIG)]
  const config = validate(
    place,
    Config,
    at(place, () => JSON.parse(written)),
  ).files

  const paths = new Set([...filesIn(folder), ...config.solution, ...config.test])
  const all: Files = Record.fromIterableWith(paths, (path) => [path, text(path)])
  const isTest = (_: string, path: string): boolean => config.test.includes(path) || TEST.test(path)
  const [files, tests] = Record.partition(all, isTest)
  const { runner, manifest, openFolder, solution, enable = (test) => test } = track(folder)
  // The manifest says which tests run.
  const editable = (solution ?? config.solution).filter((path) => path !== 'Cargo.toml')
  const placeOf = (example: string): string =>
    openFolder
      ? join(openFolder, basename(example))
      : (editable.find((path) => extname(path) === extname(example)) ?? basename(example))
  const docs = DOCS.map((name) => `.docs/${name}`)
    .filter((path) => path === '.docs/instructions.md' || existsSync(join(folder, path)))
    .map((path) => text(path).trim())

  return {
    instruction: [
      ...docs,
      `Do this in ${editable.join(' and ')}. Hidden tests use the names that are there, so keep them. Install no packages.`,
    ].join('\n\n'),
    group: basename(folder),
    family: language,
    files,
    editable,
    openFolder,
    isRefactoring: docs.some((text) => /refactor/i.test(text)),
    hidden: { ...Record.map(tests, enable), ...manifest },
    reference: Record.fromIterableWith(config.example, (path) => [placeOf(path), text(path)]),
    runner,
    seconds: SECONDS,
  }
}

/** Dot folders hold the reference, and essays on it. */
const filesIn = (root: string, folder = root): string[] =>
  readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => {
      const path = join(folder, entry.name)
      if (LEFT_OUT.test(relative(root, path)) || entry.name.startsWith('.')) return []
      return entry.isDirectory() ? filesIn(root, path) : relative(root, path)
    })
    .sort()
