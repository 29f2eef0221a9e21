import { Effect } from 'effect'
import { z } from 'zod'
import { promote as install, unconfirmedOf } from '../../evolver/release/promote.ts'
import { Promotions } from '../../evolver/release/promotions.ts'
import type { CampaignRecord } from '../../evolver/state/record.ts'
import { doubtsAbout } from '../../reports/terminal/promotion.ts'
import type { Preset } from '../../runtime/presets/preset.ts'
import { BadInput, reading } from '../../trajectories/base/input.ts'
import { promotionResult } from '../cli/campaign/promotion-result.ts'
import { findCampaign } from '../cli/journals.ts'
import { withoutModel } from '../cli/on-workbench.ts'
import { share } from '../cli/option-kinds.ts'
import { type Given, subcommand } from '../cli/subcommand.ts'

const OWN = {
  to: z.string().min(1).describe('A new or empty folder for its files (one in the home)'),
  canary: share
    .refine((it) => it > 0 && it < 1, 'must be more than 0% and less than 100%')
    .describe('Give it only this share of runs, such as 20%, and roll it back if it does harm'),
  unconfirmed: z.boolean().describe('Take the challenger, though no sealed test has confirmed it'),
  undo: z.boolean().describe('Go back to the preset that served before the latest promotion'),
  status: z.boolean().describe('Show which preset serves, and how a canary stands'),
}

export const promote = subcommand({
  description: "Make a campaign's champion the preset of run and chat, or try it as a canary",
  argument: '[id]',
  options: ['plugin-seconds'],
  own: OWN,
  run(settings, id) {
    const { undo, status, to, canary, unconfirmed } = settings
    if (!undo && !status) return promoteChampion(settings, id)
    if (id || to || canary || unconfirmed || (undo && status))
      return new BadInput({ message: '--undo and --status each stand alone.' })
    return reading(() => {
      const promoted = new Promotions(settings.home)
      if (undo) undoLatest(promoted)
      return promotionResult(promoted, settings)
    })
  },
})

const promoteChampion = Effect.fnUntraced(function* (settings: Given<typeof OWN>, id?: string) {
  const { home } = settings
  const record = yield* reading(() => findCampaign(home, id))
  const { plan } = record
  if (record.damage) return yield* new BadInput({ message: record.damage })
  if (!record.isFinished)
    return yield* new BadInput({
      message: `${plan.id} has not finished, so it has no champion. To go on: ${settings.hint(`resume ${plan.id}`)}`,
    })
  const preset = yield* reading(() => presetToPromote(record, settings))
  const wish = { preset, to: settings.to, share: settings.canary, insteadOf: settings.preset }
  const work = reading(() => install(home, record, wish))
  const promoted = yield* withoutModel(settings, [preset], work)
  const { json, text } = promotionResult(promoted, settings)
  const warnings = doubtsAbout(record, preset, promoted)
  return {
    json: { id: plan.id, ...json, warnings },
    text: [
      ...warnings.map((warning) => `Warning: ${warning}`),
      text,
      `The campaign compared it with ${plan.preset.name} alone, on ${plan.model}. To go back: ${settings.hint('promote --undo')}`,
    ].join('\n'),
  }
})

/** A confirmed champion comes first. What is unconfirmed goes only to a canary, or where the user says so. */
function presetToPromote(record: CampaignRecord, settings: Given<typeof OWN>): Preset {
  const { plan, champion, kept } = record
  const unconfirmed = unconfirmedOf(record)
  const hasChampion = kept.length > 0 && unconfirmed !== champion
  if (!unconfirmed || (hasChampion && !settings.unconfirmed)) return champion
  if (settings.unconfirmed || settings.canary) return unconfirmed
  throw new BadInput({
    message: [
      `No sealed test has confirmed what ${plan.id} found, so it may be no better than ${plan.preset.name}.`,
      `  To try it on a share of your runs: ${settings.hint(`promote ${plan.id} --canary 20%`)}`,
      `  To gather more evidence:           ${settings.hint(`evolve --continue ${plan.id}`)}`,
      `  To take it all the same:           ${settings.hint(`promote ${plan.id} --unconfirmed`)}`,
    ].join('\n'),
  })
}

function undoLatest(promoted: Promotions): void {
  if (!promoted.latest)
    throw new BadInput({ message: 'No promotion is in force, so there is none to undo.' })
  promoted.append({ type: 'promotion/ended', promotion: promoted.latest.id, cause: 'undo' })
}
