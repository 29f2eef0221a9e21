/** The search's best guess, and whether it is worth one of the looks at the sealed tasks. */
import { Array as Arr, Effect } from 'effect'
import { fingerprint } from '../../runtime/presets/preset.ts'
import { unitsOf } from '../../tasks/splits.ts'
import { howMany } from '../../trajectories/journal/budget.ts'
import type { Challenger, Claim, Look, Parts } from '../../trajectories/journal/results.ts'
import { chanceToConfirm, MAX_TRIALS } from '../planning/power.ts'
import { Lineage } from '../release/lineage.ts'
import { failsAsAWhole } from '../search/clashes.ts'
import { reachOf } from '../search/design.ts'
import { Effects } from '../search/effects.ts'
import { outlookOf } from '../search/outlook.ts'
import { isRemoval, presetOf } from '../search/stacks.ts'
import type { CampaignRecord } from '../state/record.ts'
import { sealedPair } from './budget.ts'
import { alphaOf, Looks, type Question, questionAbout } from './looks.ts'
import { Campaign, type CampaignWork } from './services.ts'

/** A look with less of a chance than this is better kept for a later night. */
const FAIR_CHANCE = 1 / 4
/** With this chance, or surely this much, a gain is the claim even where a saving would be easier to show. */
const [GOOD_CHANCE, CLEAR_GAIN] = [0.95, 0.1]
/** The standard deviation above which a stack's gain is only roughly known. */
const ROUGH = 0.08
/** A further trial of every sealed task must add this much to the chance. */
const WORTH_A_TRIAL = 0.03

export const questionIn = ({ record, tasks }: Campaign['Type']): Question =>
  questionAbout(record.plan.model, [record.plan.preset, record.champion], tasks.test)

/** If the stack turns out to have a clash, none is chosen yet, and the next try knows of it. */
export const chooseChallenger: CampaignWork = Effect.gen(function* () {
  const campaign = yield* Campaign
  const { record, append } = campaign
  const { best: parts, effects } = outlookOf(record)
  const looks = (yield* Looks).taken(questionIn(campaign))
  if (parts.length === 0)
    return yield* append({ type: 'challenger/chosen', challenger: null, looks })

  const check = yield* Effect.catchTag(failsAsAWhole(parts), 'OutOfBudget', () =>
    Effect.succeed('unpaid'),
  )
  if (check === true) return

  const alpha = alphaOf(looks + 1)
  const estimate = effects.estimate(parts)
  const chanceOf = (claim: Claim): number => sizeTest(campaign, { parts, claim }, alpha).chance
  const maySave = estimate.tokensInterval[1] < 0 || onlyRemoves(record, parts)
  const isGain = estimate.interval[0] > CLEAR_GAIN || chanceOf('gain') >= GOOD_CHANCE
  const claim = maySave && !isGain ? 'saving' : 'gain'
  const preset = presetOf(record, parts)
  const challenger: Challenger = { parts, estimate, preset, claim, chance: chanceOf(claim) }
  challenger.heldBack = check === 'unpaid' ? 'budget' : objectionTo(campaign, challenger)

  yield* (yield* Lineage).handOver(preset)
  yield* append({ type: 'challenger/chosen', challenger, looks })
})

/** Whether a look at a stack is in doubt only because it won so soon, which further pairs would mend. */
export function isTooRough(campaign: Campaign['Type'], parts: Parts): boolean {
  const { record } = campaign
  const { chance } = sizeTest(campaign, { parts, claim: 'gain' }, alphaOf(record.plan.looks + 1))
  return Effects.of(record).gain(parts).sd > ROUGH && chance > 0 && chance < 2 * FAIR_CHANCE
}

export const onlyRemoves = (record: CampaignRecord, parts: Parts): boolean =>
  record.candidatesOf(parts).every(isRemoval)

function objectionTo(
  { record, tasks }: Campaign['Type'],
  { preset, chance }: Challenger,
): Challenger['heldBack'] {
  const wasTested = record.nights.some(
    ({ challenger, test }) =>
      challenger &&
      fingerprint(challenger.preset) === fingerprint(preset) &&
      test?.tasks === tasks.test.length,
  )
  return wasTested ? 'tested' : chance < FAIR_CHANCE ? 'unlikely' : undefined
}

/** The smallest test that the budget buys and a larger one would hardly better. */
export function sizeTest(
  campaign: Campaign['Type'],
  { parts, claim }: Pick<Challenger, 'parts' | 'claim'>,
  alpha: number,
): Pick<Look, 'tasks' | 'trials'> & { chance: number } {
  const { record } = campaign
  const pairs = Math.floor(howMany(record.spending.left, sealedPair(campaign)))
  const tasks = campaign.tasks.test.slice(0, pairs)
  const most = Math.min(MAX_TRIALS, Math.round(pairs / tasks.length) || 1)

  const effects = Effects.of(record)
  const size = {
    alpha,
    units: unitsOf(tasks).length,
    noise: effects.reward.noise * reachOf(record.candidatesOf(parts)),
    margin: claim === 'saving' ? record.plan.margin : 0,
  }
  const gain = effects.gain(parts)
  const chanceIn = (trials: number): number => chanceToConfirm(gain, { ...size, trials })
  const trials = Arr.range(1, most).find((it) => chanceIn(it) > chanceIn(most) - WORTH_A_TRIAL) ?? 1
  return { tasks: tasks.length, trials, chance: chanceIn(trials) }
}
