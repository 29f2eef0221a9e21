/** Whether an episode may be trained on. */
import { hasCanary } from '../../trajectories/base/canary.ts'
import type { Exchange } from '../../trajectories/export/exchanges.ts'
import { readFamily, type WholeLog } from '../../trajectories/export/log.ts'
import { parseJson } from '../../trajectories/log/exchange.ts'
import {
  type Episode,
  type Exclusion,
  feedbackIn,
  type Kind,
  labelOf,
  withoutFolder,
} from './episode.ts'
import { isCanaryRun } from './journals.ts'

export interface Scope {
  home: string
  kind: Kind
  heldOut: boolean
  unverified: boolean
}

/** An episode with its text. Only one or two are held at a time. */
export interface Opened extends Episode {
  model: string
  log: WholeLog
  /** Its own, and then those of each subagent that finished its work. */
  exchanges: Exchange[]
}

export function admit(episode: Episode, scope: Scope): Opened | Exclusion {
  const { home, kind } = scope
  if (episode.barred === 'sealed') return 'sealed'
  if (episode.isHeldOut && !scope.heldOut) return 'heldOut'
  if (episode.barred) return episode.barred
  if (!episode.verified && !scope.unverified) return 'unverified'

  const family = readFamily(home, episode.run)
  if (!family) return 'damaged'
  const [log, ...subagents] = family
  if (family.some((member) => holdsCanary(home, member))) return 'canary'

  const finished = subagents.filter(({ ending }) => ending.status === 'completed')
  const exchanges = ownOf(
    episode,
    [log, ...finished].flatMap((member) => member.exchanges),
  )
  // All replies of an imported run can be another's.
  const isCopy = log.header.origin && log.ending.status === 'completed'
  if (exchanges.length === 0) return isCopy ? 'duplicate' : 'error'
  if (exchanges.every(({ replayed }) => replayed)) return 'replayed'

  const feedback =
    kind === 'creator' ? family.flatMap(({ events }) => feedbackIn(events)) : undefined
  const facts = { preset: log.header.preset, ...episode.facts, feedback }
  return { ...episode, facts, model: withoutFolder(log.header.model), log, exchanges }
}

/** An alternative answers for the reply that wrote it. The reflection that all share is to the credit of a good one. */
function ownOf(episode: Episode, exchanges: Exchange[]): Exchange[] {
  const { text } = episode
  if (text === undefined) return exchanges
  return exchanges.filter(({ reply }, index) => {
    const written = Object(parseJson(/\{.*\}/s.exec(reply.content)?.[0] ?? '')).text
    if (index === 0) return labelOf(episode)
    return typeof written === 'string' && written.trim() && text.endsWith(written.trim())
  })
}

/** Creator reads the runs of its trials, so their tasks count as its own. */
const holdsCanary = (home: string, { header, events }: WholeLog): boolean =>
  Boolean(header.task?.canary) ||
  events.some((event) =>
    event.type === 'run/spawned' ? isCanaryRun(home, event.id) : hasCanary(JSON.stringify(event)),
  )
