/** The task formats, and how a file or a folder finds its own. */
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { at, BadInput } from '../../trajectories/base/input.ts'
import { polyglot } from './benchmarks/exercises/polyglot.ts'
import { quixBugs } from './benchmarks/exercises/quixbugs.ts'
import { humanEval } from './benchmarks/humaneval.ts'
import { mbpp } from './benchmarks/mbpp.ts'
import { sweBench } from './benchmarks/swe-bench/rows.ts'
import { readOwnTask } from './fields.ts'
import type { Contents, Format, Source } from './format.ts'
import { harbor } from './harbor/folders.ts'
import { rowFormat } from './row-format.ts'
import { rowsOf, taskFilesIn, textOf } from './rows.ts'

/** The first that knows a source reads it. Theseus's own takes any file, so it stays last. */
const FORMATS: Format[] = [
  harbor,
  polyglot,
  quixBugs,
  mbpp,
  humanEval,
  sweBench,
  rowFormat({ marks: [], read: readOwnTask }),
]

/** A folder that is in no format stands for the one task file in it, whose `path` is then given. */
export function readTasks(path: string, onlyFirstFields = false): Contents & { path: string } {
  let file: ReturnType<Source['parsed']> | undefined
  const source: Source = {
    path,
    isFolder: at(path, () => statSync(path)).isDirectory(),
    onlyFirstFields,
    parsed() {
      const text = file?.text ?? textOf(path)
      file ??= { text, rows: rowsOf(path, text) }
      return file
    },
  }
  for (const format of FORMATS) {
    const contents = format(source)
    if (contents) return { ...contents, path }
  }
  return readTasks(onlyTaskFile(path), onlyFirstFields)
}

function onlyTaskFile(folder: string): string {
  const names = taskFilesIn(folder)
  const [name, other] = names
  if (name && !other) return join(folder, name)
  const found = name ? `several task files (${names.join(', ')})` : 'no task file and no task.toml'
  throw new BadInput({
    message: `${folder} holds ${found}. Name one JSONL, JSON, YAML, CSV or Parquet file, or a folder of Harbor tasks.`,
  })
}
