/** General changes to a harness, each with the failures that it is for. */

import type { Patch, Preset } from '../../runtime/presets/preset.ts'
import type { Choice } from '../../runtime/services/trials.ts'
import type { SymptomName } from '../triage/diagnosis.ts'

type Config = Record<string, unknown>

export interface Remedy {
  /** That of its plugin, if it has one. */
  name: string
  title: string
  /** For Creator. */
  summary: string
  /** The config fields that Creator decides, and how to ask for them. */
  asks?: string[]
  question?: string
  treats: SymptomName[]
  /** Whether it is of no use under a loop that shows no tools. */
  needsTools?: boolean
  /** Whether it takes the place of the agent loop. */
  isLoop?: boolean
  /** The plugin that it takes out, in place of adding one. */
  removes?: string
  /** For one that is not simply a plugin: its patch, and the fields that Creator decides. */
  patch?(config: Config): Patch
  settings?: Choice['settings']
}

export const entryUsing = ({ plugins }: Preset, ...names: string[]): string | undefined =>
  Object.keys(plugins).find((id) => names.includes(plugins[id]?.use ?? ''))

/** Sets a plugin up anew where the preset has it already. Undefined where the remedy does not apply. */
export function patchOf(remedy: Remedy, preset: Preset, config: Config): Patch | undefined {
  const { name: use, isLoop, removes, patch } = remedy
  if (patch) return patch(config)
  if (isLoop || removes) {
    const id = removes ? entryUsing(preset, removes) : entryUsing(preset, use, 'agent-loop')
    return id ? { [id]: removes ? false : { use, config } } : undefined
  }
  const entry = Object.keys(config).length > 0 ? { use, config } : { use }
  return { [entryUsing(preset, use) ?? use]: entry }
}

export const CATALOGUE: Remedy[] = [
  {
    name: 'script-loop',
    title: 'Ask for one script instead of tool calls',
    summary: 'the agent writes a script, which is run for it, so it needs no tool calls',
    asks: ['language', 'attempts'],
    question: 'Choose the language of the scripts, and how many attempts the agent gets.',
    treats: ['no-call', 'unused-code', 'failed-call', 'only-editor'],
    isLoop: true,
  },
  {
    name: 'run-code-blocks',
    title: 'Run code blocks found in replies',
    summary: 'a code block in a reply is run as if it were a tool call',
    treats: ['unused-code'],
  },
  {
    name: 'retry-on-asserts',
    title: "Start over while the request's asserts fail",
    summary: 'the asserts in the request are run, and the agent starts over if they fail',
    treats: ['untried-assert'],
  },
  {
    name: 'workspace-snapshot',
    title: 'Show the workspace in the first message',
    summary: 'the agent is shown the files before it starts',
    asks: ['lines'],
    question: 'Choose how many lines of each file to show.',
    treats: ['missing-file', 'wrong-result'],
  },
  {
    name: 'require-change',
    title: 'Refuse to finish with nothing changed',
    summary: 'an agent that stops before any file has changed is sent back to work',
    treats: ['no-call', 'only-editor'],
  },
  {
    name: 'break-repeats',
    title: 'Break loops of repeated calls',
    summary: 'a repeated tool call gets a warning instead of running again',
    treats: ['repeat'],
  },
  {
    name: 'drop-editor',
    title: 'Remove the editor',
    summary: 'the agent has one tool fewer to choose from',
    treats: ['only-editor'],
    removes: 'editor',
  },
  {
    name: 'advice',
    title: 'Add advice to the prompt',
    summary: 'you write one general rule for the agent',
    asks: ['text'],
    question: 'As "text", write one general rule that tells the agent how to avoid these failures.',
    treats: ['wrong-result', 'cut-off'],
  },
  {
    name: 'parse-tool-calls',
    title: 'Parse tool calls out of the text',
    summary: 'a tool call that is written as text is carried out',
    treats: ['call-in-text'],
    needsTools: true,
  },
  {
    name: 'repair-arguments',
    title: 'Repair malformed arguments',
    summary: 'arguments that are nearly JSON are mended',
    treats: ['bad-json'],
    needsTools: true,
  },
  {
    name: 'worked-example',
    title: 'Show a worked example',
    summary: 'the agent first sees one small task done with a tool call',
    treats: ['no-call'],
    needsTools: true,
  },
  {
    name: 'trim-tools',
    title: 'Show only the shell',
    summary: 'the agent sees one tool, with a short description',
    treats: ['failed-call'],
    needsTools: true,
  },
  {
    name: 'read-before-edit',
    title: 'Require a read before an edit',
    summary: 'the agent may change only files that it has read',
    treats: ['failed-edit'],
    needsTools: true,
  },
  {
    name: 'syntax-check',
    title: 'Check syntax after each write',
    summary: 'the agent hears at once that a file does not parse',
    treats: ['syntax-error'],
    needsTools: true,
  },
  {
    name: 'read',
    title: 'Read files in pages',
    summary: 'the agent gets a tool that shows a long file page by page',
    treats: ['long-output'],
    needsTools: true,
  },
  {
    name: 'compaction',
    title: 'Compact a long conversation',
    summary: 'old results are cut, and the rest is summarised',
    treats: ['overflow'],
    needsTools: true,
  },
  {
    name: 'steps-left',
    title: 'Show the steps that are left',
    summary: 'the agent is told when it is running out of steps',
    treats: ['cut-off'],
    needsTools: true,
  },
  {
    name: 'plan-execute',
    title: 'Plan first, then do each step',
    summary: 'the agent writes a plan, and is given its steps one by one',
    treats: ['wrong-result'],
    isLoop: true,
  },
  {
    name: 'require-checks',
    title: 'Refuse to finish while a check fails',
    summary: 'the agent is sent back to work while a command fails',
    asks: ['command'],
    question: 'As "command", give a shell command that fails while any such task is not done.',
    treats: ['wrong-result'],
  },
  {
    name: 'best-of-n',
    title: 'Make several attempts, and pick by checks',
    summary: 'the agent starts again while commands fail',
    asks: ['checks'],
    question: 'As "checks", list shell commands that fail while any such task is not done.',
    treats: ['wrong-result'],
    isLoop: true,
  },
  {
    name: 'memory',
    title: 'Remember lessons from these runs',
    summary: 'you write a few lessons, which the agent reads in every run',
    asks: ['lessons'],
    question: 'As "lessons", list up to three general lessons from these failures.',
    treats: ['wrong-result'],
    needsTools: true,
  },
  {
    name: 'skill',
    title: 'Add a skill',
    summary: 'you write a method, which the agent loads when a task calls for it',
    asks: ['description', 'text'],
    question:
      'As "description", say for which tasks the agent should load it. As "text", write the steps.',
    treats: ['wrong-result'],
    needsTools: true,
  },
]

/** Tools that the shell can stand in for. */
const SPARE_TOOLS = ['subagent', 'plan', 'goal', 'glob', 'grep', 'editor', 'edit', 'write']
/** Like `hooks` and `skills`, these serve in real work, and a suite may never show what they are worth. */
const FOR_REAL_WORK = ['compaction', 'memory']

/** Each part costs tokens, and so must earn its place. */
export const REMOVALS: Remedy[] = [
  ...SPARE_TOOLS,
  ...CATALOGUE.flatMap(({ name, isLoop }) => (isLoop || FOR_REAL_WORK.includes(name) ? [] : name)),
].map((plugin) => ({
  name: `drop-${plugin}`,
  title: `Remove ${plugin}`,
  summary: `the agent goes without ${plugin}, and may save tokens`,
  treats: [],
  removes: plugin,
}))
