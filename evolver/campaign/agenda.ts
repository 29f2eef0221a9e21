/** What the search spends on next: a diagnosis, a proposal, a round of pairs, or nothing more. */
import { times } from '../../trajectories/journal/budget.ts'
import type { Ending, Parts } from '../../trajectories/journal/results.ts'
import { hasPlace, isInDoubt, isWorthProposing } from '../search/doubt.ts'
import type { Outlook } from '../search/outlook.ts'
import { isSame } from '../search/stacks.ts'
import type { CampaignRecord } from '../state/record.ts'
import { isWornOut, pairsLeft } from './budget.ts'
import { isTooRough } from './challenger.ts'
import type { Campaign } from './services.ts'

export interface Agenda {
  /** The parts of a new incumbent, which the proposer must first hear of. */
  diagnose?: Parts
  propose?: boolean
  /** To be weighed beside that. */
  pairs: number
  ending?: Ending
}

/** A round has at least so many pairs, and grows with the night as the estimates move less. */
const ROUND = { least: 8, share: 0.08 }
/** A pair is worth more the more it weighs, so the first waits for proposals that cost this share. */
const FIRST_PROPOSALS = 0.2
/** So many pairs for each rollout of a diagnosis are weighed before the next. */
const PAIRS_PER_OBSERVATION = 3
/** After so many in a row that never reach a pair, the proposer is not asked again. */
const BAD_PROPOSALS = 6

export function agendaOf(campaign: Campaign['Type'], outlook: Outlook): Agenda {
  const { record, concurrency } = campaign
  const { night, incumbent, plan } = record
  const left = pairsLeft(campaign)
  if (left < 1) return { pairs: 0, ending: isWornOut(campaign) ? 'tasks' : 'budget' }

  const proposed = night.candidates.length
  const afterProposing = pairsLeft(campaign, times(1 / Math.max(1, proposed), night.proposing))
  const inDoubt = outlook.stakes.filter(isInDoubt).map(({ value }) => value)
  // Those that wait for a review will need places too.
  const waiting = record.open.filter(({ screening, judged }) => !screening && !judged).length
  const { noise } = outlook.effects.reward
  // With nothing to weigh, what is left is worth nothing without a proposal.
  const pays =
    inDoubt.length === 0 || plan.candidates !== undefined
      ? Math.max(afterProposing, left - ROUND.least) >= 1
      : isWorthProposing(inDoubt, noise, { without: left, with: afterProposing })
  const barred = barOnProposals(record)
  const wantsMore = !barred && pays && hasPlace(inDoubt, noise, waiting)

  const adopted = adoptedIn(record, outlook)
  if (wantsMore && isOutdated(record, adopted, inDoubt.length === 0))
    return { diagnose: adopted, pairs: 0 }
  const propose = wantsMore && !incumbent?.isExhausted
  if (inDoubt.length === 0 && (propose || !isTooRough(campaign, outlook.best))) {
    const dry = incumbent?.diagnosis.failed ? 'no-ideas' : 'no-failures'
    return { propose, pairs: 0, ending: propose ? undefined : (barred ?? (pays ? dry : 'budget')) }
  }

  // A round as dear as a proposal keeps the proposer to half of the budget, and the solver at work.
  const perProposal = propose ? left - afterProposing : 0
  const isFilling = propose && night.pairs === 0 && proposed * perProposal < FIRST_PROPOSALS * left
  const round = Math.max(ROUND.least, concurrency, ROUND.share * night.pairs, perProposal)
  return { propose, pairs: isFilling ? 0 : Math.floor(Math.min(round, left)) }
}

function barOnProposals({ plan, night: { candidates } }: CampaignRecord): Ending | undefined {
  if (candidates.length >= (plan.candidates ?? Infinity)) return 'candidates'
  const last = candidates.slice(-BAD_PROPOSALS)
  const isAllBad = last.length === BAD_PROPOSALS && last.every((it) => it.judged && !it.effect)
  return isAllBad && plan.candidates === undefined ? 'bad-proposals' : undefined
}

/** The clear winners that are in the best stack, with what they need. */
const adoptedIn = (record: CampaignRecord, { best, stacks }: Outlook): Parts =>
  best
    .filter((id) => record.candidate(id)?.isAdopted)
    .reduce<Parts>((parts, id) => stacks.with(parts, id), [])

/** A diagnosis costs rollouts, so a small change does not call for a new one at once. */
function isOutdated(record: CampaignRecord, adopted: Parts, isIdle: boolean): boolean {
  const { incumbent, pairs, largeChanges } = record
  if (!incumbent) return true
  if (isSame(incumbent.parts, adopted)) return false
  const hasChangedMuch = largeChanges.some(({ pairsBefore }) => pairsBefore > incumbent.pairsBefore)
  const due = incumbent.pairsBefore + PAIRS_PER_OBSERVATION * incumbent.diagnosis.observed
  return isIdle || hasChangedMuch || pairs.length >= due
}
