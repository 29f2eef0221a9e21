/** What differs between the languages of the polyglot benchmark. Tests are switched on as Aider's runner does it. */
import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { Record } from 'effect'
import { parse, stringify } from 'smol-toml'
import { at, readText } from '../../../../trajectories/base/input.ts'
import type { Files } from '../../../task.ts'
import type { Exercise } from './exercise.ts'
import { cargoTest, catch2, GO_TEST, jest, junit5, PYTEST } from './runners.ts'

interface Track extends Pick<Exercise, 'runner' | 'openFolder'> {
  /** Exercism skips all tests but the first, for a learner to switch on. */
  enable?(test: string): string
  /** What the tests are built by, if not by the agent's own manifest. */
  manifest?: Files
  /** The files to write, where the exercise's settings name the wrong ones. */
  solution?: string[]
}

/** This one asks for tests, and has none. They must tell its one right implementation from the three wrong ones. */
const COUNTER: Track = {
  solution: ['counter_test.go'],
  runner: {
    ...GO_TEST,
    command: `for wrong in 1 2 3; do
  if COUNTER_IMPL=$wrong go test >/dev/null; then echo The tests pass on Impl$wrong.; exit 1; fi
done
COUNTER_IMPL=4 ${GO_TEST.command}`,
  },
}

/** Each is given an exercise's folder. */
export const TRACKS: Record<string, (folder: string) => Track> = {
  cpp(folder) {
    const library = join(folder, 'test')
    if (!existsSync(library)) throw new Error(`there is no ${library}, which holds Catch`)
    return { runner: catch2(library) }
  },

  go: (folder) => (basename(folder) === 'counter' ? COUNTER : { runner: GO_TEST }),

  java: (folder) =>
    parsed(join(folder, 'build.gradle'), (build) => {
      const named = build.match(/(?<=["'])[\w.-]+:[\w.-]+:[\w.-]+(?=["'])/g) ?? []
      const bom = named.find((library) => library.startsWith('org.junit:junit-bom:'))
      const version = bom?.split(':')[2]
      if (!version) throw new Error('it names no version of org.junit:junit-bom')
      const libraries = named.filter((library) => library !== bom)
      return {
        runner: junit5(version, libraries),
        openFolder: 'src/main/java',
        enable: (test) => test.replace(/@Disabled\(.*\)/g, ''),
      }
    }),

  javascript: (folder) =>
    parsed(join(folder, 'package.json'), (text) => {
      const { dependencies, devDependencies } = JSON.parse(text)
      const all: Record<string, string> = { ...dependencies, ...devDependencies }
      return {
        runner: jest(Record.filter(all, (_, name) => !/eslint|^@types\//.test(name))),
        enable: (test) => test.replace(/\bxtest\(/g, 'test('),
      }
    }),

  python: () => ({ runner: PYTEST }),

  rust(folder) {
    // Some references use crates that the exercise does not, and so have a manifest of their own.
    const forReference = join(folder, '.meta/Cargo-example.toml')
    return parsed(existsSync(forReference) ? forReference : join(folder, 'Cargo.toml'), (text) => {
      const crates = Object.entries(parse(text)).filter(
        ([table, names]) => table.endsWith('dependencies') && Object.keys(names).length > 0,
      )
      return {
        runner: cargoTest(crates.map(([table, names]) => stringify({ [table]: names }))),
        manifest: { 'Cargo.toml': text },
      }
    })
  },
}

function parsed(path: string, read: (text: string) => Track): Track {
  const text = readText(path)
  return at(path, () => read(text))
}
