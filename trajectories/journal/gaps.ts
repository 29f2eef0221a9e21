/** Lines carry no checksum, but one that is missing whole often leaves a journal that contradicts itself. */
import type { JournalEvent } from './events.ts'
import type { EvalPlan } from './plans.ts'

interface OpenCandidate {
  /** The numbers of the line that proposed it, and of the last that spoke of it. */
  first: number
  last: number
  isChecked?: boolean
}

const keyOf = (preset: string, task: string, trial: number): string => `${trial} ${preset}\n${task}`

/** Hears of a journal's events in their order. */
export class GapFinder {
  /** The first that was found. In a campaign, all is sound before the line that it names. */
  gap?: string
  private readonly proposed = new Set<string>()
  private readonly open = new Map<string, OpenCandidate>()
  private isWeighing = false
  private evalPlan?: EvalPlan
  private refused = new Set<string>()
  private readonly rollouts = new Set<string>()

  add(event: JournalEvent, line: number): void {
    this.gap ??= this.evalPlan ? this.inEval(event, line) : this.inCampaign(event, line)
    if (event.type === 'eval/planned') this.evalPlan = event.plan
  }

  private inEval(event: JournalEvent, line: number): string | undefined {
    if (event.type === 'tasks/vetted') this.refused = new Set(event.refused.map(({ task }) => task))
    if (event.type === 'rollout/finished' && event.rollout.status !== 'interrupted')
      this.rollouts.add(keyOf(event.preset, event.rollout.task, event.rollout.trial))
    if (event.type !== 'eval/finished' || !this.evalPlan) return undefined

    const { tasks, presets, trials } = this.evalPlan
    for (const task of tasks.filter((task) => !this.refused.has(task)))
      for (let trial = 1; trial <= trials; trial++) {
        const lacking = presets.find(({ name }) => !this.rollouts.has(keyOf(name, task, trial)))
        if (lacking) return `a rollout of ${lacking.name} on ${task} is missing before line ${line}`
      }
    return undefined
  }

  private inCampaign(event: JournalEvent, line: number): string | undefined {
    if (event.type === 'campaign/finished') {
      const [unjudged] = [...this.open].sort(([, a], [, b]) => a.last - b.last)
      return (
        unjudged && `the verdict on ${unjudged[0]} is missing from line ${unjudged[1].last + 1} on`
      )
    }
    if (event.type === 'pairs/drawn' || event.type === 'pairs/finished') {
      this.isWeighing = !this.isWeighing
      if (this.isWeighing !== (event.type === 'pairs/drawn'))
        return `a round of pairs is missing its start or its end before line ${line}`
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

    this.open.delete(id)
    return ['kept', 'provisional'].includes(event.candidate.verdict) && !candidate.isChecked
      ? `the preset of ${id} is missing from line ${candidate.first + 1} on`
      : undefined
  }
}
