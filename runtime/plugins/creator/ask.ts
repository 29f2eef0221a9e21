import { type JsonSchema, type Message, parseJson } from '../../../trajectories/log/exchange.ts'
import type { Conversation } from '../../services/conversation.ts'
import type { Llm } from '../../services/llm.ts'
import type { Prompt } from '../../services/prompt.ts'

interface Asker {
  llm: Llm
  prompt: Prompt
  conversation: Conversation
}

/** The answer is held to a schema, so that a small model can always give one. It is empty if that fails. */
export async function askFor(
  { llm, prompt, conversation }: Asker,
  question: string,
  properties: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  const required = Object.keys(properties)
  const schema: JsonSchema = { type: 'object', properties, required, additionalProperties: false }
  await conversation.append({ role: 'user', content: question })
  const system: Message = { role: 'system', content: await prompt.render() }
  // The request says nothing that the questions do not.
  const messages = (await conversation.messages()).with(0, system)
  // Some endpoints refuse a schema. Their models can follow one that they read.
  const inWords: Message = {
    role: 'user',
    content: `Use this JSON Schema: ${JSON.stringify(schema)}`,
  }
  const { message } = await llm
    .complete({ messages, schema })
    .catch(() => llm.complete({ messages: [...messages, inWords] }))
  await conversation.append(message)
  const { content } = message
  return Object(parseJson(content.slice(content.indexOf('{'), content.lastIndexOf('}') + 1)))
}
