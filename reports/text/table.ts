/** Rows of cells, for a terminal, a Markdown page or a spreadsheet. A cell's text stays text. */
import Table from 'cli-table3'
import { markdownTable } from 'markdown-table'
import Papa from 'papaparse'

export const TABLE_FORMATS = ['terminal', 'markdown', 'csv'] as const
export type TableFormat = (typeof TABLE_FORMATS)[number]

export type Cell = string | number | boolean | null

/** The library's own pattern misses one that spans lines. */
const FORMULA = /^[=+\-@\t\r]/

export const csvText = (rows: Cell[][]): string =>
  Papa.unparse(rows, { escapeFormulae: FORMULA, newline: '\n' })

export function table(head: string[], rows: Cell[][], format?: 'terminal' | 'markdown'): string {
  if (format === 'markdown')
    return markdownTable([head, ...rows].map((row) => row.map(markdownText)))
  const drawn = new Table({ head, style: { head: [], border: [], compact: true } })
  for (const row of rows) drawn.push(row)
  return drawn.toString()
}

/** Without borders, for rows that stand among sentences. */
export function aligned(rows: string[][]): string[] {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0))
  return rows.map((row) =>
    `  ${row.map((cell, column) => cell.padEnd(width(column))).join('  ')}`.trimEnd(),
  )
}

export const markdownText = (cell: Cell): string =>
  String(cell ?? '')
    .replace(/[\\`*_[\]<>|&~!#]/g, '\\$&')
    .replace(/\s*\n\s*/g, ' ')

export type Fields = Record<string, Cell | undefined>

/** It has a column for every field that any line has. */
export function csvOf(lines: Fields[]): string {
  const head = [...new Set(lines.flatMap(Object.keys))]
  const cells = lines.map((fields) => head.map((name) => fields[name] ?? null))
  return csvText([head, ...cells])
}
