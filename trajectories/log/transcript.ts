/** Messages as text for a model to read, within a size. */
import type { Message } from './exchange.ts'
import type { Intervention } from './interventions.ts'
import type { Trajectory } from './trajectory.ts'

/** Cuts the middle out of a long text. Half a character at a cut would be refused by some servers. */
export function keepEnds(text: string, most: number): string {
  if (text.length <= most) return text
  const note = `\n[${text.length - most} characters left out]\n`
  return (text.slice(0, most / 2) + note + text.slice(-most / 2)).toWellFormed()
}

const LEAST_SHARE = 200
const NOTE_CHARACTERS = 35

const lineOf = ({ role, content, toolCalls = [] }: Message): string =>
  [`${role}: ${content}`, ...toolCalls.map((call) => `${call.name} ${call.arguments}`)].join('\n')

export const transcript = (messages: Message[], characters: number): string =>
  fitted(messages.map(lineOf), characters)

/** All that was said in a run, with notes on what the harness did in between. */
export function courseOf({ conversation, interventions }: Trajectory, characters: number): string {
  const lines = conversation.map(lineOf)
  for (const intervention of interventions.toReversed())
    lines.splice(intervention.after, 0, ...notesOn(intervention))
  return fitted(lines, characters)
}

/** A command that succeeds is mostly a plugin reading a file, and explains nothing. */
function notesOn(intervention: Intervention): string[] {
  if (intervention.type === 'rewrite')
    return [`[Here the harness replaced the conversation. Messages left: ${intervention.messages}]`]
  const { by, command, result } = intervention
  if (!result?.exitCode) return []
  return [`[A command of ${by ?? 'the harness'} failed: ${command}\n${result.output.trimEnd()}]`]
}

/** Long lines are cut first, and only then the middle of the whole. */
function fitted(lines: string[], characters: number): string {
  const lengths = lines.map(({ length }) => length).sort((a, b) => b - a)
  let room = characters - lines.length * NOTE_CHARACTERS
  while (lengths.length > 1 && (lengths.at(-1) as number) <= room / lengths.length)
    room -= lengths.pop() as number
  const share = Math.max(LEAST_SHARE, Math.floor(room / lengths.length))
  return keepEnds(lines.map((line) => keepEnds(line, share)).join('\n\n'), characters)
}

/** A run for a model to study. Plugins add to a request what the conversation never holds, so the first is shown whole. */
export function storyOf(run: Trajectory, characters: number): string {
  const opening = transcript(run.calls[0]?.request.messages ?? [], Math.floor(characters / 3))
  const course = courseOf(run, characters - opening.length)
  return opening
    ? `The first request, as the model saw it:\n\n${opening}\n\nThe conversation:\n\n${course}`
    : course
}
