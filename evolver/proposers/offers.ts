/** Which changes of the catalogue fit a diagnosis. */
import { Array as Arr, Effect } from 'effect'
import { partsIn } from '../../runtime/agent-files/parts.ts'
import { mutableFields } from '../../runtime/presets/built-ins.ts'
import type { Patch, Preset } from '../../runtime/presets/preset.ts'
import type { Choice, Proposal } from '../../runtime/services/trials.ts'
import type { Mutation } from '../../trajectories/journal/plans.ts'
import { forbiddenChange } from '../search/checks.ts'
import { agentRemedies } from './agent-remedies.ts'
import { CATALOGUE, entryUsing, patchOf, REMOVALS, type Remedy } from './catalogue.ts'
import { kindOf, payoffs } from './payoffs.ts'
import {
  CITED_RUNS,
  type Precedent,
  type ProposalRequest,
  type Propose,
  quoting,
} from './proposer.ts'

/** A removal counts for as much as a remedy for this share of the solved runs. */
const REMOVAL = 0.05

/** A remedy, with the failed runs that it might mend. */
export type Offer = Remedy & Choice & { runs: string[] }

/**
 * The remedies for failures that were really seen, by the number of those runs and by what their kind
 * of change has paid, and then removals. None comes back until the harness has changed.
 */
export function offers(request: ProposalRequest): Offer[] {
  const { harness, diagnosis, observed, precedents, rights } = request
  const standing = precedents.filter(({ isDated, verdict }) => !isDated || verdict === 'kept')
  const isNew = ({ name, title, removes }: Remedy, patch: Patch): boolean =>
    !entryUsing(harness, name) &&
    !standing.some(
      (earlier) =>
        earlier.title === title ||
        // A part that this campaign has added or removed is weighed already.
        (removes && Object.keys(patch).some((id) => hasAddedOrRemoved(earlier, id))),
    )
  const worth = payoffs(request, kindOf)

  const parts = partsIn(harness)
  const remedies = parts ? agentRemedies(parts, request) : [...CATALOGUE, ...REMOVALS]
  const ranked = remedies.flatMap((remedy) => {
    if (remedy.needsTools && diagnosis.hasNoTools) return []
    const plugins = patchOf(remedy, harness, {})
    if (!plugins || !isNew(remedy, plugins) || forbiddenChange(plugins, harness, rights)) return []
    const treated = diagnosis.groups.filter(({ symptom }) =>
      remedy.treats.some((it) => it === symptom),
    )
    const runs = [...new Set(treated.flatMap((group) => group.runs))]
    // Where nothing is solved, there is nothing to save on.
    const promise = remedy.treats.length > 0 ? runs.length : REMOVAL * diagnosis.passed
    const fields = Object.entries(mutableFields(remedy.name))
    const settings = Object.fromEntries(fields.filter(([field]) => remedy.asks?.includes(field)))
    const cited = runs.length > 0 ? runs : observed.map(({ id }) => id)
    const offer = { question: '', settings, ...remedy, runs: cited }
    return promise > 0 ? { offer, rank: promise * worth(kindOf({ plugins })) } : []
  })
  const best = ranked.sort((a, b) => b.rank - a.rank).map(({ offer }) => offer)
  return Arr.dedupeWith(best, (a, b) => !!a.removes && a.removes === b.removes)
}

const hasAddedOrRemoved = ({ plugins }: Precedent, id: string): boolean => {
  const change = plugins?.[id]
  return change === false || !!change?.use
}

export const toMutation = (
  offer: Offer,
  { config, rationale }: Omit<Proposal, 'choice'>,
  harness: Preset,
): Mutation => ({
  title:
    offer.patch && config.text
      ? quoting(offer.title, `${config.description ?? config.text}`)
      : offer.title,
  rationale,
  evidence: offer.runs.slice(0, CITED_RUNS),
  prediction:
    offer.treats.length > 0
      ? `Some of the ${offer.runs.length} dev failures that this change is for will pass.`
      : 'As many tasks will pass, for fewer tokens.',
  plugins: patchOf(offer, harness, config) ?? {},
})

/** The proposer that needs no model: the first offer that works as it comes. */
export const fromCatalogue: Propose = (request) =>
  Effect.sync(() => {
    const mutation = offers(request)
      .map((offer) =>
        toMutation(offer, { config: {}, rationale: `With it, ${offer.summary}.` }, request.harness),
      )
      .find((mutation) => !request.fault(mutation))
    return mutation && { mutation }
  })
