/** How the evolver learns to propose: what each proposer and each kind of change has paid, and whose turn it is. */
import { mean, sum } from '../../evals/statistics/index.ts'
import { BUILT_INS } from '../../runtime/presets/built-ins.ts'
import type { Source } from '../../trajectories/journal/results.ts'
import { totalTokens } from '../../trajectories/log/exchange.ts'
import type { Precedent, ProposalRequest } from './proposer.ts'

type History = Pick<ProposalRequest, 'precedents' | 'observed'>

/** Beside its proposer's run, a candidate costs about so many rollouts: its screen, and its share of the pairs. */
const TRIAL = 25
/** Each begins as if so many candidates had each brought this gain, so one failure shuts nobody out. */
const PRIOR = { candidates: 2, gain: 0.01 }
/** The gain that saving all tokens counts for. */
const SAVING = 0.05

export function kindOf({ plugins = {} }: Pick<Precedent, 'plugins'>): string {
  const changes = Object.values(plugins)
  const used = changes.flatMap((change) => (change ? (change.use ?? []) : []))
  if (changes.length === 0) return 'no change'
  if (changes.every((change) => !change)) return 'a removal'
  if (used.length === 0) return 'new text or settings'
  if (used.some((use) => !BUILT_INS.has(use))) return 'a new plugin'
  const isLoop = used.some((use) => BUILT_INS.get(use)?.provides?.includes('agentLoop'))
  return isLoop ? 'a built-in loop' : 'a built-in plugin'
}

/** One that does harm is reverted, and so loses only what it cost. */
const gainOf = ({ effect }: Precedent): number =>
  effect ? Math.max(0, effect.gain - SAVING * effect.tokens) : 0

/** In rollouts. */
function costOf(precedents: Precedent[], { observed }: History): number {
  const rollout = mean(observed.map(({ usage }) => totalTokens(usage))) || Infinity
  return sum(precedents.map(({ tokens = 0 }) => TRIAL + tokens / rollout))
}

/** The gain for each rollout that the candidates with one key have cost, as far as they are measured. */
export const payoffs =
  <Key>(history: History, keyOf: (precedent: Precedent) => Key) =>
  (key: Key): number => {
    const known = history.precedents.filter((it) => keyOf(it) === key && (it.effect || it.verdict))
    const gain = PRIOR.candidates * PRIOR.gain + sum(known.map(gainOf))
    return gain / (PRIOR.candidates * TRIAL + costOf(known, history))
  }

/** The proposers share the budget in proportion to their payoffs, so the one furthest behind its share comes first. */
export function inTurn(sources: Source[], history: History): Source[] {
  const payoff = payoffs(history, ({ source }) => source)
  const isStuck = history.observed.every(({ reward }) => reward === 0)
  const lead = (source: Source): number => {
    // A harness that solves nothing seldom lacks only the right words.
    if (source === 'rewriter' && isStuck) return Infinity
    const own = history.precedents.filter((it) => it.source === source)
    return costOf(own, history) / payoff(source)
  }
  return sources.toSorted((a, b) => lead(a) - lead(b))
}
