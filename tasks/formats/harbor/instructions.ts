/** Cuts a Dockerfile into its instructions. */

export interface Instruction {
  line: number
  keyword: string
  /** Such as `chmod` for `--chmod=755`. */
  flags: [name: string, value: string][]
  /** What follows the flags, on one line. */
  text: string
  heredocs: Heredoc[]
}

export interface Heredoc {
  /** As it stands in the instruction: `<<-'EOF'`. */
  opener: string
  name: string
  isQuoted: boolean
  body: string
}

/** The message names what only a container engine can do. */
export class NeedsEngine extends Error {}

const CONTINUED = /\\[ \t]*$/
const SKIPPED = /^\s*(#|$)/
const WORD = /(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|\S)+/g
/** A heredoc's opener, or quoted text or arithmetic, in which `<<` opens none. */
const OPENER =
  /\\.|"(?:\\.|[^"\\])*"|'[^']*'|\(\(.*?\)\)|(?<!<)<<(-?)\s*(["']?)([A-Za-z_][\w.-]*)\2/g

/** With their quotes. */
export const wordsOf = (text: string): string[] => text.match(WORD) ?? []

/** The words of the exec form, `["a", "b"]`. To Docker, anything else is the shell form. */
export function execForm(text: string): string[] | undefined {
  try {
    const words: unknown = JSON.parse(text)
    return Array.isArray(words) ? words.map(String) : undefined
  } catch {
    return undefined
  }
}

export function instructionsOf(source: string): Instruction[] {
  if (/^(#.*\n)*#\s*escape\s*=\s*`/i.test(source)) throw new Error('only \\ can be the escape')
  const lines = source.split('\n')
  const instructions: Instruction[] = []
  let next = 0

  function joined(): string {
    let text = ''
    while (next < lines.length) {
      const line = lines[next++] ?? ''
      if (SKIPPED.test(line)) continue
      text += line.replace(CONTINUED, '')
      if (!CONTINUED.test(line)) break
    }
    return text.trim()
  }

  function heredoc([opener, dash, quote, name]: RegExpMatchArray): Heredoc[] {
    if (!name) return []
    let body = ''
    while (next < lines.length) {
      const line = lines[next++]?.replace(dash ? /^\t+/ : '', '')
      if (line === name) return [{ opener, name, isQuoted: Boolean(quote), body }]
      body += `${line}\n`
    }
    throw new Error(`no line ends ${opener}`)
  }

  while (next < lines.length) {
    if (SKIPPED.test(lines[next] ?? '')) {
      next++
      continue
    }
    const line = next + 1
    const [, word = '', options = '', text = ''] =
      joined().match(/^(\S+)((?:\s+--\S+)*)\s*(.*)$/s) ?? []
    const keyword = word.toUpperCase()
    const flags = [...options.matchAll(/--([^\s=]+)=?(\S*)/g)].map(
      ([, name = '', value = '']): [string, string] => [name, value],
    )
    const opens = ['RUN', 'COPY', 'ADD'].includes(keyword)
    const heredocs = opens ? [...text.matchAll(OPENER)].flatMap(heredoc) : []
    instructions.push({ line, keyword, flags, text, heredocs })
  }
  return instructions
}
