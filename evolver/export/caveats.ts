/** Where a row is less than the plain truth, or needs care. The card counts each. */
import type { Exchange } from '../../trajectories/export/exchanges.ts'
import { isWellFormed } from '../../trajectories/export/replies.ts'
import type { Opened } from './admission.ts'

export const CAVEATS = {
  moved:
    "One of the two replies answered another prompt. The row has the earlier attempt's. The later attempt had the same incumbent and diagnosis, but also saw how earlier ones fared, and may have had another menu or read other files.",
  rebuilt:
    'The run was imported, and its prompt is rebuilt from the conversation. The model may have seen more or other text.',
  conversation:
    'ATIF shows the conversation. Where a plugin reshaped a request or a reply, the model saw or wrote other text.',
  schema: 'A reply was held to a JSON Schema, which the row does not show.',
  reasoning:
    "A reply came with reasoning. TRL's formats and ATIF hold it as `reasoning_content`, and OpenAI's have no room for it.",
  malformed:
    'The prompt holds a call whose arguments were not a JSON object. The row has `{}` there, as an endpoint does. The embedded model saw its own text.',
  context:
    'Some replies are only context, and have `weight` 0. TRL trains on them too, unless the chat template reads `weight`.',
  redacted: 'A secret that the model saw or wrote is replaced by `[redacted]`.',
  heldOut: 'The task is held out. A model that is trained on it can no longer be measured on it.',
  unverified: 'No verifier, campaign or person of this home judged the run.',
} as const

export type Caveat = keyof typeof CAVEATS

export function caveatsOf({ log, isHeldOut, verified }: Opened, exchanges: Exchange[]): Caveat[] {
  const found: (Caveat | false | undefined)[] = [
    log.header.origin && 'rebuilt',
    exchanges.some(({ request }) => request.schema) && 'schema',
    exchanges.some(({ reply }) => reply.reasoning) && 'reasoning',
    exchanges.some(({ request }) => !request.messages.every(isWellFormed)) && 'malformed',
    isHeldOut && 'heldOut',
    !verified && 'unverified',
  ]
  return found.filter((caveat) => typeof caveat === 'string')
}
