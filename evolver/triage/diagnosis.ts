/** What can be seen in a run that went wrong, and the component behind it. Campaigns and `patrol` share it. */

import { checkFor } from '../../runtime/plugins/catalogue/retry-on-asserts.ts'
import { OVERFLOW } from '../../runtime/services/llm.ts'
import type { Diagnosis, Rollout } from '../../trajectories/journal/results.ts'
import type { Message } from '../../trajectories/log/exchange.ts'
import type { Trajectory } from '../../trajectories/log/trajectory.ts'

interface Symptom {
  /** Completes "N runs …". */
  description: string
  component: 'loop' | 'prompt' | 'tools' | 'context'
  shows(run: Trajectory): boolean
  /** When it is a fault even in a run that no verifier has failed. Without this, it never is. */
  evident?(run: Trajectory): boolean
}

const always = (): boolean => true

const from = (role: Message['role'], { conversation }: Trajectory): Message[] =>
  conversation.filter((message) => message.role === role)

const calls = (run: Trajectory): string[] =>
  from('assistant', run).flatMap(({ toolCalls = [] }) =>
    toolCalls.map((call) => `${call.name} ${call.arguments}`),
  )

const pluginsCommands = ({ interventions }: Trajectory): string[] =>
  interventions.flatMap((it) => (it.type === 'command' ? it.command : []))

const hasNoTools = ({ calls }: Trajectory): boolean =>
  calls.length > 0 && calls.every(({ request }) => !request.tools?.length)

const hasResult = (run: Trajectory, pattern: RegExp): boolean =>
  from('tool', run).some(({ content }) => pattern.test(content))

const finished = (run: Trajectory): boolean => run.ending?.status === 'completed'

/** A request that offers no tools asks for words alone. */
const finishedIdle = (run: Trajectory): boolean =>
  finished(run) && calls(run).length === 0 && !!run.calls[0]?.request.tools?.length

/** As when a request was refused, or a plugin threw. What it left undone then says nothing of the model. */
const brokeDown = ({ ending }: Trajectory): boolean =>
  ending?.status === 'failed' || ending?.status === 'error'

const hasReplied = (run: Trajectory): boolean =>
  from('assistant', run).length > 0 || run.calls.some(({ answer }) => answer)

/** An outside agent that does not ask through the gateway leaves only its last words. */
const isUnseen = ({ calls, atEnd }: Trajectory): boolean =>
  calls.length === 0 &&
  Object.values(atEnd?.plugins ?? {}).some((entry) => Object(entry).use === 'outside-agent')

const endedCleanly = (run: Trajectory): boolean =>
  calls(run).length > 0 && !from('tool', run).at(-1)?.isError && !brokeDown(run)

const SYMPTOMS = {
  'no-call': {
    description: 'never called a tool',
    component: 'loop',
    shows: (run) => calls(run).length === 0 && hasReplied(run) && !brokeDown(run) && !isUnseen(run),
    evident: finishedIdle,
  },
  unseen: {
    description: 'failed in a program whose steps are not seen',
    component: 'loop',
    shows: (run) => isUnseen(run) && !brokeDown(run),
  },
  'unused-code': {
    description: 'wrote a code block that nothing ran',
    component: 'loop',
    shows: (run) =>
      from('assistant', run).some(
        ({ content, toolCalls }) => content.includes('```') && !toolCalls?.length,
      ),
    evident: finishedIdle,
  },
  'call-in-text': {
    description: 'wrote a tool call as plain text',
    component: 'loop',
    shows: (run) =>
      from('assistant', run).some(
        ({ content, toolCalls }) =>
          !toolCalls?.length && /"arguments"\s*:|<function=/.test(content),
      ),
    evident: always,
  },
  'bad-json': {
    description: 'gave a tool arguments that were not JSON',
    component: 'tools',
    shows: (run) => hasResult(run, /^Error: .*\bJSON\b/),
    evident: always,
  },
  'failed-edit': {
    description: 'tried to replace text that was not there',
    component: 'tools',
    shows: (run) => hasResult(run, /`old` does not occur/),
  },
  'syntax-error': {
    description: 'ran code with a syntax error',
    component: 'tools',
    shows: (run) => hasResult(run, /syntax ?error|IndentationError/i),
  },
  'long-output': {
    description: 'got a result that had to be cut',
    component: 'context',
    shows: (run) => hasResult(run, /\[\d+ characters left out\]/),
  },
  overflow: {
    description: 'outgrew the context',
    component: 'context',
    shows: (run) => run.ending?.output.startsWith(OVERFLOW) === true,
    evident: always,
  },
  'failed-call': {
    description: 'ended on a tool call that failed',
    component: 'tools',
    shows: (run) => from('tool', run).at(-1)?.isError === true,
    evident: finished,
  },
  'only-editor': {
    description: 'used only the editor',
    component: 'tools',
    shows: (run) => calls(run).length > 0 && calls(run).every((call) => call.startsWith('editor ')),
  },
  'missing-file': {
    description: 'named a file that does not exist',
    component: 'context',
    shows: (run) => hasResult(run, /no such file/i),
  },
  repeat: {
    description: 'repeated a tool call',
    component: 'loop',
    shows: (run) => new Set(calls(run)).size < calls(run).length,
    // Running the tests again after an edit is no loop.
    evident: (run) =>
      calls(run).some((call, index, all) => call === all[index + 1] && call === all[index + 2]),
  },
  'cut-off': {
    description: 'were cut off by a limit',
    component: 'prompt',
    shows: (run) =>
      run.ending?.status.endsWith('-limit') ||
      run.calls.some(({ answer }) => answer?.reply.truncated),
    evident: always,
  },
  'untried-assert': {
    description: "left the wrong result, and never ran the request's assert",
    component: 'loop',
    shows: (run) =>
      endedCleanly(run) &&
      !!checkFor(from('user', run)[0]?.content ?? '') &&
      ![...calls(run), ...pluginsCommands(run)].some((ran) => ran.includes('assert ')),
  },
  'wrong-result': {
    description: 'ran without an error but left the wrong result',
    component: 'context',
    shows: endedCleanly,
  },
} satisfies Record<string, Symptom>

export type SymptomName = keyof typeof SYMPTOMS

export interface Sign extends Pick<Symptom, 'description' | 'component'> {
  symptom: SymptomName
}

export const SIGNS: Sign[] = Object.entries<Symptom>(SYMPTOMS).map(
  ([symptom, { description, component }]) => ({
    symptom: symptom as SymptomName,
    description,
    component,
  }),
)

/** `hasFailed` is a verifier's word. Without it, only what is a fault in itself counts. */
export const signsIn = (run: Trajectory, hasFailed: boolean): Sign[] =>
  SIGNS.filter(({ symptom }) => {
    const { shows, evident }: Symptom = SYMPTOMS[symptom]
    return (hasFailed || evident?.(run)) && shows(run)
  })

export function diagnose(rollouts: Rollout[], read: (id: string) => Trajectory): Diagnosis {
  const failures = rollouts
    .filter(({ outcome }) => outcome === 'failed')
    .map(({ id }) => {
      const run = read(id)
      return { id, signs: signsIn(run, true), hasNoTools: hasNoTools(run) }
    })
  const groups = SIGNS.map((sign) => ({
    ...sign,
    runs: failures.filter(({ signs }) => signs.includes(sign)).map(({ id }) => id),
  }))
  return {
    observed: rollouts.length,
    passed: rollouts.filter(({ outcome }) => outcome === 'passed').length,
    failed: failures.length,
    hasNoTools: failures.length > 0 && failures.every((it) => it.hasNoTools),
    groups: groups
      .filter(({ runs }) => runs.length > 0)
      .sort((a, b) => b.runs.length - a.runs.length),
  }
}
