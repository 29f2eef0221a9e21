/** What a journal says of its runs, for those who read a whole home. Evals and campaigns fold it for themselves. */
import { BadInput } from '../base/input.ts'
import type { Timed } from '../base/jsonl.ts'
import { isCampaign } from '../store/home.ts'
import type { JournalEvent } from './events.ts'
import { readJournal } from './journal.ts'
import type { CampaignPlan, EvalPlan } from './plans.ts'
import type {
  Diagnosis,
  Judged,
  MutationEffect,
  Proposal,
  Review,
  Rollout,
  Stage,
} from './results.ts'

export interface Scored extends Timed<Rollout> {
  /** In an eval its name, and in a campaign its hash. */
  preset: string
  stage?: Stage
  candidate?: string
}

export interface Proposed extends Timed<Proposal> {
  id: string
  /** The hash of the preset that it was made for, and what its proposer knew of that. */
  incumbent?: string
  diagnosis?: Diagnosis
  /** How many of the journal's rollouts came before it. */
  rolloutsBefore: number
  /** A person's. */
  reviews: Review[]
  effect?: MutationEffect
  /** It is `against` a later incumbent if a rival was kept first. */
  ruling?: Judged & { against?: string }
}

export interface JournalSummary {
  id: string
  plan?: EvalPlan | CampaignPlan
  /** A campaign that has not finished, whose test is still sealed. */
  isOpen: boolean
  rollouts: Scored[]
  candidates: Proposed[]
  /** Each run that it names, scored or not, with the candidate that was then the incumbent, or `seed`. */
  incumbents: Map<string, string>
  /** What could not be read, if anything. */
  damage?: string
}

const empty = (id: string): JournalSummary => ({
  id,
  isOpen: isCampaign(id),
  rollouts: [],
  candidates: [],
  incumbents: new Map(),
})

export function readSummary(home: string, id: string): JournalSummary {
  const journal = readJournal(home, id)
  try {
    return { ...fold(empty(id), journal), damage: journal.damage }
  } catch (error) {
    const isLater = error instanceof BadInput
    const damage = isLater ? 'it was written by a later Theseus' : (error as Error).message
    return { ...empty(id), damage }
  }
}

function fold(summary: JournalSummary, events: Iterable<Timed<JournalEvent>>): JournalSummary {
  const { rollouts, candidates, incumbents } = summary
  /** The hash of each candidate's preset. */
  const presets = new Map<string, string>()
  let lastKept = 'seed'
  let diagnosis: Diagnosis | undefined
  const candidate = (id: string): Partial<Proposed> =>
    candidates.findLast((known) => known.id === id) ?? {}

  for (const event of events) {
    const { at } = event
    const incumbent = presets.get(lastKept)
    switch (event.type) {
      case 'eval/planned':
      case 'campaign/planned':
        summary.plan = event.plan
        summary.isOpen = event.type === 'campaign/planned'
        break
      case 'run/started':
        incumbents.set(event.run, lastKept)
        break
      case 'rollout/finished': {
        const { rollout, preset, stage, candidate } = event
        rollouts.push({ ...rollout, preset, stage, candidate, at })
        incumbents.set(rollout.id, lastKept)
        if (candidate || !incumbent) presets.set(candidate ?? lastKept, preset)
        break
      }
      case 'incumbent/diagnosed':
        diagnosis = event.diagnosis
        break
      case 'candidate/proposed': {
        const { candidate: id, run, mutation, parent } = event
        const known = { incumbent, diagnosis: parent ? undefined : diagnosis }
        const rolloutsBefore = rollouts.length
        candidates.push({ id, run, mutation, parent, at, ...known, rolloutsBefore, reviews: [] })
        if (run) incumbents.set(run.id, lastKept)
        break
      }
      case 'gate/weighed':
        candidate(event.candidate).gate = event
        break
      case 'candidate/reviewed': {
        const { question, approved, comment } = event
        candidate(event.candidate).reviews?.push({ question, approved, comment })
        break
      }
      case 'candidate/judged': {
        const { id } = event.candidate
        candidate(id).ruling = { ...event.candidate, against: incumbent }
        if (event.champion) lastKept = id
        break
      }
      case 'campaign/finished':
        summary.isOpen = false
    }
  }
  return summary
}
