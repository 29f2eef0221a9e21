/** QuixBugs (Lin et al. 2017): programs with a defect in one line, each in Python and in Java. */
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { Record } from 'effect'
import { readText } from '../../../../trajectories/base/input.ts'
import type { Files } from '../../../task.ts'
import type { Format } from '../../format.ts'
import { type Exercise, readExercises } from './exercise.ts'
import { junit4, PYTEST } from './runners.ts'

/** Right programs take a few seconds, compiler and all. Some of the defects loop for ever. */
const SECONDS = 30

type Version = Pick<Exercise, 'files' | 'hidden' | 'reference' | 'runner'>

export const quixBugs: Format = ({ path: root, isFolder }) => {
  const marks = ['python_programs', 'correct_python_programs', 'python_testcases']
  if (!isFolder || !marks.every((name) => existsSync(join(root, name)))) return undefined
  const names = readdirSync(join(root, 'python_testcases'))
    .flatMap((file) => file.match(/^test_(\w+)\.py$/)?.[1] ?? [])
    .sort()
  return readExercises(
    root,
    'one-line repairs of small programs, like those of QuixBugs',
    Object.entries({ python, java }).flatMap(([language, read]) =>
      names.map((name) => [
        `${language}/${name}`,
        () => ({ ...repair(root, name, read(root, name)), family: language }),
      ]),
    ),
  )
}

/** Only the Python version says what a program is for, in a string at its end. */
function repair(root: string, name: string, version: Version): Omit<Exercise, 'id'> {
  const editable = Object.keys(version.reference)
  const [, purpose = ''] = readText(join(root, `python_programs/${name}.py`)).split('"""')
  return {
    ...version,
    instruction:
      `${editable} has a defect in one line. Find it and fix it, and keep the program's interface.\n\n${purpose.trim()}`.trim(),
    group: name,
    editable,
    seconds: SECONDS,
  }
}

function python(root: string, name: string): Version {
  const program = `python_programs/${name}.py`
  return {
    files: filesOf(root, [program], ['python_programs/node.py']),
    hidden: filesOf(
      root,
      ['conftest.py', `python_testcases/test_${name}.py`],
      [
        'python_testcases/load_testdata.py',
        'python_testcases/node.py',
        `json_testcases/${name}.json`,
      ],
    ),
    reference: { [program]: readText(join(root, `correct_${program}`)) },
    runner: PYTEST,
  }
}

function java(root: string, name: string): Version {
  const program = `java_programs/${name.toUpperCase()}.java`
  const test = `${name.toUpperCase()}_TEST`
  const tests = filesOf(
    root,
    [`java_testcases/junit/${test}.java`],
    ['java_testcases/junit/QuixFixOracleHelper.java'],
  )
  const correct = readText(join(root, `correct_${program}`))
  return {
    files: filesOf(root, [program], ['java_programs/Node.java', 'java_programs/WeightedEdge.java']),
    // On a busy machine, a right program can miss the 3 s that a test allows.
    hidden: Record.map(tests, (text) => text.replace(/\(timeout = \d+\)/g, '')),
    reference: { [program]: correct.replace('package correct_', 'package ') },
    runner: junit4(`java_testcases.junit.${test}`),
  }
}

const filesOf = (root: string, required: string[], optional: string[]): Files =>
  Record.fromIterableWith(
    [...required, ...optional.filter((path) => existsSync(join(root, path)))],
    (path) => [path, readText(join(root, path))],
  )
