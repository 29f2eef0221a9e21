/** A run summed up: its conversation, its calls of the model, and how it ended. A fold over a `RecordedRun`. */
import type { Message, ModelRequest } from './exchange.ts'
import { type Intervention, interventionsIn } from './interventions.ts'
import { type RecordedRun, readRecordedRun } from './recorded-run.ts'
import type { Answer } from './writer.ts'

export interface ModelCall {
  /** Rebuilt each time that it is read, since a run's requests together are quadratic in size. */
  readonly request: ModelRequest
  /** Absent when the call failed or the run ended first. */
  answer?: Answer
}

/** Where a run stood at some moment: enough to go on from there. */
export interface RunState {
  messages: Message[]
  /** The preset's entries, after any swaps. */
  plugins?: Record<string, unknown>
}

export interface Trajectory extends Partial<Pick<RecordedRun, 'header' | 'ending'>> {
  /** Every message that was appended, those that compaction took out included. */
  conversation: Message[]
  interventions: Intervention[]
  calls: ModelCall[]
  afterTurns: RunState[]
  atEnd: RunState
}

/** Messages are only ever added to a list, so its length marks a moment. */
function stateAt({ messages, plugins }: RunState): RunState {
  const { length } = messages
  return {
    plugins,
    get messages() {
      return messages.slice(0, length)
    },
  }
}

/** A preset's entries after a swap, in which `false` removes one. */
export const swapped = <Entry>(
  entries: Record<string, Entry>,
  changes: Record<string, Entry | false>,
): Record<string, Entry> =>
  Object.fromEntries(
    Object.entries({ ...entries, ...changes }).flatMap(([id, entry]) =>
      entry ? [[id, entry]] : [],
    ),
  )

export const readTrajectory = (path: string): Trajectory => trajectoryOf(readRecordedRun(path))

export function trajectoryOf({
  header,
  setup,
  ending,
  events = [],
}: Partial<RecordedRun> = {}): Trajectory {
  const calls = new Map<number, ModelCall>()
  const conversation: Message[] = []
  const afterTurns: RunState[] = []
  const now: RunState = { messages: [], plugins: header?.plugins ?? setup?.plugins }

  for (const event of events) {
    switch (event.type) {
      case 'conversation/appended':
        conversation.push(event.message)
        now.messages.push(event.message)
        break
      case 'conversation/rewritten':
        now.messages = [...event.messages]
        break
      case 'harness/swapped':
        if (event.applied) now.plugins &&= swapped(now.plugins, event.plugins)
        break
      case 'turn/ended':
        afterTurns.push(stateAt(now))
        break
      case 'model/requested':
        calls.set(event.step, {
          get request() {
            return event.request.whole()
          },
        })
        break
      case 'model/replied':
        Object.assign(calls.get(event.step) ?? {}, { answer: event.answer })
    }
  }
  return {
    header,
    conversation,
    interventions: interventionsIn(events),
    calls: [...calls.values()],
    afterTurns,
    atEnd: now,
    ending,
  }
}
