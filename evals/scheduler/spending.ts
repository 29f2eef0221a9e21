/** What an eval or a campaign has paid, and for which runs: a fold over its events. */

import {
  type Budget,
  type Cost,
  onTopOf,
  plus,
  remaining,
} from '../../trajectories/journal/budget.ts'
import type { JournalEvent } from '../../trajectories/journal/events.ts'
import type { FinishedRun, Rollout } from '../../trajectories/journal/results.ts'
import { billOf } from '../../trajectories/log/bill.ts'

/** All that has been paid for, a proposer's runs included, and the time at work. */
export interface Spend extends Required<Cost> {
  rollouts: number
  /** Served from recordings instead. */
  replayedTokens: number
}

/** Work is timed from an event that starts the clock to one that stops it. */
const STARTS = new Set(['tasks/vetted', 'eval/resumed', 'campaign/planned', 'campaign/resumed'])
const STOPS = new Set(['eval/paused', 'eval/finished', 'campaign/paused', 'campaign/finished'])

export class Spending {
  readonly total: Spend = { rollouts: 0, tokens: 0, usd: 0, replayedTokens: 0, seconds: 0 }
  /** Runs that have begun and not ended, each with the key of its work. A kill leaves them here. */
  readonly underWay = new Map<string, string>()
  /** By key: the runs that were paid for and gave no result. Their replies serve the next one. */
  readonly fruitless = new Map<string, string[]>()
  private clock: number | undefined

  constructor(public budget: Budget) {}

  get left(): Required<Budget> {
    return remaining(this.budget, this.total)
  }

  /** With what the runs under way have paid so far, which the journal does not know yet. */
  soFar(home: string): Spend {
    const open = [...this.underWay.keys()].flatMap((run) => billOf(home, run) ?? [])
    return { ...this.total, ...open.reduce(plus, this.total) }
  }

  apply(event: JournalEvent, time: number): void {
    if (!Number.isNaN(time)) this.tick(event, time)
    if (event.type === 'eval/resumed' || event.type === 'campaign/resumed')
      this.budget = event.budget
    else if (event.type === 'campaign/continued')
      this.budget = onTopOf(this.total, event.plan.budget)
    else if (event.type === 'run/started') this.underWay.set(event.run, event.key)
    else if (event.type === 'run/abandoned') this.pay(event.run, event, false)
    else if (event.type === 'rollout/finished') this.addRollout(event.rollout)
    else if (event.type === 'candidate/proposed' && event.run) this.addRun(event.run)
  }

  private tick({ type }: JournalEvent, time: number): void {
    if (STARTS.has(type)) this.clock = time
    if (this.clock === undefined) return
    this.total.seconds += Math.max(0, time - this.clock) / 1000
    this.clock = STOPS.has(type) ? undefined : time
  }

  private addRun(run: FinishedRun, gaveResult = true): void {
    const { id, billedTokens, usd } = run
    this.total.replayedTokens += run.replayedTokens
    this.pay(id, { tokens: billedTokens, usd }, gaveResult)
  }

  private addRollout(rollout: Rollout): void {
    this.total.rollouts++
    this.addRun(rollout, rollout.outcome !== 'error')
  }

  private pay(run: string, paid: Cost, gaveResult: boolean): void {
    Object.assign(this.total, plus(this.total, paid))
    const key = this.underWay.get(run)
    this.underWay.delete(run)
    if (key && !gaveResult && paid.tokens > 0)
      this.fruitless.set(key, [run, ...(this.fruitless.get(key) ?? [])])
  }
}
