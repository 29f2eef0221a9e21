/** Cuts a task file into one value a task, each with the place that an error names. */
import { readdirSync } from 'node:fs'
import { Record } from 'effect'
import { type Document, isNode, isMap as isYamlMap, parseAllDocuments, visit } from 'yaml'
import { at, BadInput, parsing, readText, YAML_OPTIONS } from '../../trajectories/base/input.ts'
import { csvRows } from './csv.ts'
import { asWritten, fieldNamed, isMap } from './fields.ts'
import type { Row } from './format.ts'
import { readParquet } from './parquet.ts'

export const TASK_FILE = /\.(jsonl?|ndjson|ya?ml|[ct]sv|parquet)(\.gz)?$/i

export const taskFilesIn = (folder: string): string[] =>
  at(folder, () => readdirSync(folder)).filter(
    (name) => TASK_FILE.test(name) && !name.startsWith('.'),
  )

/** What may stand beside `tasks`. Anything else would be lost unread. */
const NOTES = /^(name|description|version|metadata|\$schema|x-.*)$/i

export const textOf = (file: string): string =>
  /\.parquet$/i.test(file) ? readParquet(file) : readText(file)

export function rowsOf(file: string, text: string): Row[] {
  const kind = file.match(TASK_FILE)?.[1]?.toLowerCase()
  if (kind === 'parquet') return jsonLines(file, text, 'row')
  if (kind === 'csv' || kind === 'tsv') return csvRows(file, text)
  if (kind === 'yaml' || kind === 'yml') {
    const parse = (): unknown[] => parseAllDocuments(text, YAML_OPTIONS).map(withoutAnchors)
    const documents = at(file, () => parsing(text, parse))
    return items(file, documents).map(({ place, value }) => ({
      place,
      value: withEmptyFiles(value),
    }))
  }
  return jsonRows(file, text)
}

function jsonRows(file: string, text: string): Row[] {
  let whole: unknown
  try {
    whole = JSON.parse(text)
  } catch (error) {
    if (!/^\s*(\[|\{\s*\n|\{\s*"tasks")/.test(text)) return jsonLines(file, text)
    const { message } = error as Error
    const position = Number(message.match(/at position (\d+)/)?.[1])
    const line = position ? ` line ${text.slice(0, position).split('\n').length}` : ''
    throw new BadInput({
      message: `${file}${line}: not valid JSON (${message}); write one list of tasks, or one whole task a line`,
    })
  }
  const isOneLine = isMap(whole) && !listKey(whole) && !text.trim().includes('\n')
  return isOneLine ? jsonLines(file, text) : items(file, [whole])
}

const jsonLines = (file: string, text: string, unit = 'line'): Row[] =>
  text.split('\n').flatMap((line, index) => {
    const place = `${file} ${unit} ${index + 1}`
    return line.trim() ? [{ place, value: at(place, () => parseLine(line)) }] : []
  })

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line)
  } catch (error) {
    throw new Error(`not valid JSON (${(error as Error).message}); write one whole task a line`)
  }
}

/** A key beside `tasks` has done its work once an alias has brought its value into them. */
function withoutAnchors(document: Document): unknown {
  const value = asWritten(document)
  if (!isMap(value) || !listKey(value) || !isYamlMap(document.contents)) return value
  const aliases = new Set<string | undefined>()
  visit(document, { Alias: (_, { source }) => void aliases.add(source) })
  for (const { key, value: node } of document.contents.items) {
    if (!isNode(node) || String(key) === listKey(value)) continue
    visit(node, {
      Value: (_, { anchor }) => void (aliases.has(anchor) && delete value[String(key)]),
    })
  }
  return value
}

/** `pkg/__init__.py:` is an empty file. */
const withEmptyFiles = (task: unknown): unknown =>
  isMap(task)
    ? Record.map(task, (value, key) =>
        ['files', 'tests'].includes(fieldNamed(key) ?? '') && isMap(value)
          ? Record.map(value, (text) => text ?? '')
          : value,
      )
    : task

const items = (file: string, documents: unknown[]): Row[] =>
  at(file, () => documents.flatMap(tasksIn)).map((value, index) => ({
    place: `${file} item ${index + 1}`,
    value,
  }))

const listKey = (map: object): string | undefined =>
  Object.keys(map).find((key) => key.trim().toLowerCase() === 'tasks')

function tasksIn(document: unknown): unknown[] {
  if (document === null) return []
  if (Array.isArray(document)) return document
  if (!isMap(document)) throw new Error('expected a task, or a list of tasks')
  const key = listKey(document)
  if (!key) return [document]
  const stray = Object.keys(document).find((other) => other !== key && !NOTES.test(other))
  if (stray)
    throw new Error(
      `"${stray}" means nothing beside "tasks"; move it into each task, or in YAML give it an anchor that they use`,
    )
  const list = document[key] ?? []
  if (!Array.isArray(list)) throw new Error('"tasks" must be a list')
  return list
}
