/** A commit's message, without what tells how it was done, and with what the hidden tests take for granted. */
import { basename } from 'node:path'
import { Array as Arr } from 'effect'
import { redact } from '../../trajectories/secrets/redact.ts'
import { WHOLE_COMMAND } from './outcomes.ts'

const MOST_LISTED = 15
/** A shorter line of code may stand in a sentence by chance. */
const QUOTE_LENGTH = 12

/** A commit's changes, as trimmed lines. */
export interface Diff {
  sourcePaths: string[]
  added: string[]
  removed: string[]
  addedToTests: string[]
}

const TRAILER = /^([\w-]+-(by|id)|cc|refs?|see( also)?|pr-url|link):.*$|^\(cherry picked.*$/gim
const CODE_BLOCK = /^```[\s\S]*?(^```.*$|$(?![\s\S]))/gm
const DIFF = /^(diff --git|@@ |[+-]{3} [ab]\/|[+-](?![ -]))/m
const LINK = String.raw`(?:https?://[^\s)]+|(?:[\w./-]*#|gh-|issue[ _#:]*)\d+)`
const REFERENCE = new RegExp(
  String.raw`[ \t]*[([]?\b(?:(?:fix|close|resolve)[sd]?|fixe[sd]|refs?|see):? *${LINK}[)\]]?|[ \t]*[([]${LINK}[)\]]|[ \t]*(?<![\w'"\`/])${LINK}:?`,
  'gi',
)
/** How a sentence begins, or goes on, when it describes the change and not its effect. */
const TELLS_HOW = [
  /^(use|replace|change|switch|move|rename|extract|refactor|rewrite|wrap|call|check|guard|pass|set|add|remove|drop|update|introduce|track|store|compute)s?\b/i,
  /^((this|the) (fix|patch|change|commit|pr|solution)|fix:|we|i|now|instead|solution)\b/i,
  /\bby \w+ing\b|\bnow (uses|calls|checks)\b/i,
  // Any other imperative, as in "Collect the offsets".
  /^(?!(When|If|In|With(out)?|For|On|As|Since|Because|After|Before|Given|But|And|So|\w+ly|\w+ing)\b)[A-Z][a-z]+ (the|an?|only|all|each|it|them) /,
]
const NOT_A_WISH =
  /^(fix(e[sd])?|bug(fix)?|wip|add(ed|s)?|updated?|tests?|more|some|minor|small|stuff|typos?|review|comments?|feedback|changes?|format(ting)?|lint|cleanup|the|and|for|an?|it)$/i
const COMMENT = /^(#|\/\/|\/?\*)/
const STRING = /"[^"]*"|'[^']*'/g

const namesIn = (text: string): string[] => text.match(/[A-Za-z_$][\w$]{2,}/g) ?? []
const codeOf = (lines: string[]): string => lines.filter((line) => !COMMENT.test(line)).join('\n')

/** What the commit wanted. Undefined if its subject says too little, or too much. */
export function requestOf(message: string, diff: Diff): string | undefined {
  const [first = '', ...rest] = redact(message).replaceAll('\r', '').split('\n')
  const subject = first.replace(REFERENCE, '').trim()
  const words = subject.replace(/^\w+(\(.*?\))?!?: /, '').match(/[\p{L}\p{N}_]+/gu) ?? []
  // Some scripts put no spaces between words.
  const content = words.filter((word) => !NOT_A_WISH.test(word)).join('')
  if (content.length < 4 || /^revert\b/i.test(subject) || quotesPatch(subject, diff))
    return undefined

  const tested = new Set(namesIn(`${subject} ${diff.addedToTests.join(' ')}`))
  const inner = new Set(namesIn(codeOf([...diff.added, ...diff.removed])))
  const namesInnerCode = (sentence: string): boolean =>
    diff.sourcePaths.some((path) => sentence.includes(basename(path))) ||
    (sentence.match(/`[^`]+`|\w*(_|[a-z][A-Z])\w*|\w+(?=\()/g) ?? [])
      .flatMap(namesIn)
      .some((name) => inner.has(name) && !tested.has(name))
  const givesAway = (sentence: string): boolean =>
    TELLS_HOW.some((sign) => sign.test(sentence)) ||
    quotesPatch(sentence, diff) ||
    namesInnerCode(sentence)

  // By custom a message states the problem first. Once it turns to the fix, it stays there.
  const body = rest.join('\n').replace(CODE_BLOCK, '').replace(TRAILER, '').replace(REFERENCE, '')
  const [opening = ''] = body.trim().split(/\n\s*\n(?=\S)/)
  const sentences = DIFF.test(opening) ? [] : opening.split(/(?<=[.!?]\s+)(?=\S)|(?<=\n)(?=[*-] )/)
  const problem = Arr.takeWhile(
    sentences,
    (sentence) => !givesAway(sentence.replace(/^[*-] /, '').replace(/\s+/g, ' ')),
  ).join('')
  return /\p{L}/u.test(problem) ? `${subject}\n\n${problem.trim()}` : subject
}

const quotesPatch = (text: string, { added }: Diff): boolean =>
  added.some(
    (line) =>
      line.length >= QUOTE_LENGTH && /[=([]/.test(line) && text.includes(line.replace(/[;:]$/, '')),
  )

/** The names and texts that both the new source and the new tests spell out. No agent could guess the new ones. */
export function sharedWithTests({ added, addedToTests }: Diff): string[] {
  const [source, tests] = [codeOf(added), codeOf(addedToTests)]
  const inSource = new Set(namesIn(source.replace(STRING, '')))
  const names = namesIn(tests.replace(STRING, '')).filter((name) => inSource.has(name))
  const texts = (tests.match(STRING) ?? [])
    .map((text) => text.slice(1, -1))
    .filter((text) => /^[\w -]{4}[^\n]*$/.test(text) && source.includes(text))
  return [...new Set([...names, ...texts])]
}

/** Up to the parenthesis that closes the parameters, which may hold one more level of them. */
const FUNCTION =
  /\b(?:def|function\*?|fn|func(?: \([^()]*\))?) ([\w$]+)(?:[<[][^()]*[>\]])?\((?:[^()]|\([^()]*\))*\)/g

/** The head of the function of that name, since tests depend on its parameters too. Otherwise the name. */
export function withParameters(name: string, { added }: Diff): string {
  const [head = name] = [...codeOf(added).matchAll(FUNCTION)].find((it) => it[1] === name) ?? []
  return head.replace(/(?<=[(<])\n|,?\n(?=[)>])/g, '').replaceAll('\n', ' ')
}

/** Of the fixed tests, those that the commit wrote. One missing import fails a whole file of others. */
export function testsAtStake(fixed: string[], { addedToTests }: Diff): string[] {
  const written = addedToTests.join('\n')
  const titleOf = (name: string): string => name.replace(/\[.*/, '').split(' > ').at(-1) ?? ''
  const named = fixed.filter((name) => name !== WHOLE_COMMAND)
  const own = named.filter((name) => written.includes(titleOf(name)))
  return (own.length > 0 ? own : named).slice(0, MOST_LISTED)
}

export function instructionOf(request: string, newNames: string[], tests: string[]): string {
  const list = (head: string, items: string[]): string[] =>
    items.length > 0 ? [[head, ...items.map((item) => `- ${item.slice(0, 200)}`)].join('\n')] : []
  return [
    'Make this change to the repository in /app:',
    request,
    ...list('Hidden tests expect these new names, texts and files, spelt exactly so:', newNames),
    ...list('These hidden tests fail now, and must pass:', tests),
    'What works now must keep working.',
  ].join('\n\n')
}
