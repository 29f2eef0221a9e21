/** Lines carry no checksum, but one that is missing whole often leaves a journal that contradicts itself. */
import type { JournalEvent } from './events.ts'
import type { EvalPlan } from './plans.ts'

const keyOf = (preset: string, task: string, trial: number): string => `${trial} ${preset}\n${task}`

/** Hears of a journal's events in their order. */
export class GapFinder {
  /** The first that was found. In a campaign, all is sound before the line that it names. */
  gap?: string
  private gaps: EvalGaps | CampaignGaps = new CampaignGaps()

  add(event: JournalEvent, line: number): void {
    if (event.type === 'eval/planned') this.gaps = new EvalGaps(event.plan)
    this.gap ??= this.gaps.at(event, line)
  }
}

class EvalGaps {
  private refused = new Set<string>()
  private readonly rollouts = new Set<string>()

  constructor(private readonly plan: EvalPlan) {}

  at(event: JournalEvent, line: number): string | undefined {
    if (event.type === 'tasks/vetted') this.refused = new Set(event.refused.map(({ task }) => task))
    if (event.type === 'rollout/finished' && event.rollout.status !== 'interrupted')
      this.rollouts.add(keyOf(event.preset, event.rollout.task, event.rollout.trial))
    if (event.type !== 'eval/finished') return undefined

    const { tasks, presets, trials } = this.plan
    for (const task of tasks.filter((task) => !this.refused.has(task)))
      for (let trial = 1; trial <= trials; trial++) {
        const lacking = presets.find(({ name }) => !this.rollouts.has(keyOf(name, task, trial)))
        if (lacking) return `a rollout of ${lacking.name} on ${task} is missing before line ${line}`
      }
    return undefined
  }
}

interface OpenCandidate {
  /** The numbers of the line that proposed it, and of the last after which a verdict was due. */
  first: number
  last: number
  isChecked?: boolean
  hasVerdict?: boolean
}

class CampaignGaps {
  private readonly proposed = new Set<string>()
  private readonly open = new Map<string, OpenCandidate>()
  private readonly runs = new Set<string>()
  /** The types of this night's events. */
  private readonly night = new Set<JournalEvent['type']>()
  private version = 1
  private isWeighing = false
  private hasChallenger = false

  at(event: JournalEvent, line: number): string | undefined {
    const lacking = this.inNight(event) ?? this.inPairs(event)
    return lacking ? `${lacking} is missing before line ${line}` : this.inCandidates(event, line)
  }

  private inNight(event: JournalEvent): string | undefined {
    const { night } = this
    const { type } = event
    if ('version' in event) this.version = event.version ?? 1
    if (type === 'campaign/continued') {
      if (!night.has('campaign/finished')) return 'the end of a night'
      night.clear()
    }
    const isOver = night.has('campaign/finished')
    night.add(type)
    if (this.version === 1) return undefined
    if (isOver && type !== 'champion/reverted') return 'the plan of a night'

    if (type === 'challenger/chosen') this.hasChallenger = !!event.challenger
    const lacking = this.stepsBefore(event).find((step) => step && !night.has(step))
    return lacking ? `a ${lacking} event` : undefined
  }

  private stepsBefore(event: JournalEvent): (JournalEvent['type'] | false)[] {
    switch (event.type) {
      case 'challenger/chosen':
        return ['search/ended']
      case 'test/scored':
        return ['challenger/chosen', event.test.tasks > 0 && 'test/opened']
      case 'campaign/finished':
        return ['challenger/chosen', this.hasChallenger && 'test/scored']
      default:
        return []
    }
  }

  private inPairs(event: JournalEvent): string | undefined {
    if (event.type === 'rollout/finished') this.runs.add(event.rollout.id)
    if (event.type === 'challenger/chosen' && this.isWeighing) return 'the end of a round'
    if (event.type !== 'pairs/drawn' && event.type !== 'pairs/finished') return undefined
    this.isWeighing = !this.isWeighing
    if (event.type === 'pairs/drawn') return this.isWeighing ? undefined : 'the end of a round'
    if (this.isWeighing) return 'the draw of a round'
    const lost = event.runs.flat().find((run) => run && !this.runs.has(run))
    return lost ? `the rollout ${lost}` : undefined
  }

  private inCandidates(event: JournalEvent, line: number): string | undefined {
    // Each night gives every open candidate a verdict, once its sealed test is over.
    if (this.version > 1 && (event.type === 'challenger/chosen' || event.type === 'test/scored'))
      for (const open of this.open.values()) Object.assign(open, { last: line, hasVerdict: false })
    if (event.type === 'campaign/finished') {
      const [unjudged] = [...this.open]
        .filter(([, { hasVerdict }]) => !hasVerdict)
        .sort(([, a], [, b]) => a.last - b.last)
      return (
        unjudged && `the verdict on ${unjudged[0]} is missing from line ${unjudged[1].last + 1} on`
      )
    }
    // A proposer's own tries come before its proposal.
    if (!('candidate' in event) || event.type === 'rollout/finished') return undefined

    const id = event.type === 'candidate/judged' ? event.candidate.id : event.candidate
    if (event.type === 'candidate/proposed') {
      this.proposed.add(id)
      this.open.set(id, { first: line, last: line })
    }
    if (!this.proposed.has(id)) return `the proposal of ${id} is missing before line ${line}`
    const candidate = this.open.get(id)
    if (!candidate) return undefined
    candidate.last = line
    candidate.isChecked ||= event.type === 'candidate/checked'
    if (event.type !== 'candidate/judged') return undefined

    const { verdict } = event.candidate
    candidate.hasVerdict = true
    if (event.champion || verdict === 'reverted' || verdict === 'invalid') this.open.delete(id)
    return ['kept', 'provisional'].includes(verdict) && !candidate.isChecked
      ? `the preset of ${id} is missing from line ${candidate.first + 1} on`
      : undefined
  }
}
