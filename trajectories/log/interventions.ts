/** What the harness did to a run that its conversation does not show. */
import { z } from 'zod'
import type { LoggedEvent } from './recorded-run.ts'

const CommandResult = z.object({ exitCode: z.number(), output: z.string() })

/** A plugin replaced the conversation, by so many messages. */
interface Rewrite {
  type: 'rewrite'
  messages: number
}

/** A plugin ran a command for no tool call, such as a check before the agent may stop. */
interface Command {
  type: 'command'
  by?: string
  command: string
  result?: z.infer<typeof CommandResult>
}

/** `after` counts the messages that had been appended. */
export type Intervention = (Rewrite | Command) & { after: number }

export function interventionsIn(events: LoggedEvent[]): Intervention[] {
  const interventions: Intervention[] = []
  const unanswered = new Set<string | undefined>()
  const commands = new Map<number, Command>()
  let after = 0
  // Until then, plugins are only reading what they need.
  let hasReplied = false

  for (const event of events) {
    switch (event.type) {
      case 'conversation/appended':
        after++
        unanswered.delete(event.message.toolCallId)
        for (const { id } of event.message.toolCalls ?? []) unanswered.add(id)
        break
      case 'conversation/rewritten':
        interventions.push({ type: 'rewrite', after, messages: event.messages.length })
        break
      case 'model/replied':
        hasReplied = true
        break
      case 'tool/called':
        unanswered.add(event.call.id)
        break
      case 'tool/returned':
        unanswered.delete(event.id)
        break
      case 'turn/ended':
        unanswered.clear()
        break
      case 'service/called': {
        if (event.method !== 'shell.run' || !hasReplied || unanswered.size > 0) break
        const ran = { type: 'command', after, by: event.by, command: `${event.args[0]}` } as const
        interventions.push(ran)
        commands.set(event.call, ran)
        break
      }
      case 'service/returned': {
        const ran = commands.get(event.call)
        if (ran) ran.result = CommandResult.safeParse(event.result).data
      }
    }
  }
  return interventions
}
