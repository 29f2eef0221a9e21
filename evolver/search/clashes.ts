/** Mutations that are sound alone, and not together. */
import { Effect, Either } from 'effect'
import { scorable } from '../../evals/statistics/index.ts'
import type { Clash, Parts } from '../../trajectories/journal/results.ts'
import { CHECK_PAIRS } from '../campaign/budget.ts'
import { Campaign, type CampaignWork, Inspector, Rollouts, TRIALS } from '../campaign/services.ts'
import { Effects } from './effects.ts'
import { changeIn } from './pairs.ts'
import { vetoes } from './pins.ts'
import { presetOf, Stacks } from './stacks.ts'

/** In standard errors: how far it must fall short of the sum of its parts. */
const SHORTFALL = 3

/** Says what is wrong with a stack, if anything. */
type Check = (parts: Parts) => CampaignWork<string | undefined>

export const loadFault: Check = (parts) =>
  Effect.gen(function* () {
    const { record } = yield* Campaign
    const inspector = yield* Inspector
    const preset = Either.try(() => presetOf(record, parts))
    const fault = Either.isLeft(preset)
      ? (preset.left as Error).message
      : yield* inspector.loadFault(preset.right)
    return fault && `it does not load: ${fault}`
  })

const pinFault: Check = (parts) =>
  Effect.gen(function* () {
    const { record } = yield* Campaign
    const lost = yield* vetoes({ incumbent: record.champion, candidate: presetOf(record, parts) })
    return lost.length > 0 ? `it loses the pinned ${lost.join(', ')}.` : undefined
  })

/** A single part has been weighed as it is. `errors` is how clear the shortfall must be. */
const shortfall =
  (errors: number): Check =>
  (parts) =>
    Effect.gen(function* () {
      if (parts.length < 2) return undefined
      const { record, weighed } = yield* Campaign
      const rollouts = yield* Rollouts
      const sides = { incumbent: record.champion, candidate: presetOf(record, parts) }
      const purpose = { stage: 'check', trial: TRIALS.check } as const
      const pairs = scorable(yield* rollouts.paired(sides, weighed.slice(0, CHECK_PAIRS), purpose))

      const effects = Effects.of(record)
      const sum = effects.gain(parts)
      const error = Math.sqrt(sum.sd ** 2 + effects.reward.noise / pairs.length)
      const isShort = changeIn(pairs).gain < sum.mean - errors * error
      return isShort ? 'it does far worse than the sum of its parts.' : undefined
    })

/** The fewest parts that still show the fault, found by leaving out one after the other. */
const narrowed = (found: Clash, check: Check): CampaignWork<Clash> =>
  Effect.gen(function* () {
    const stacks = new Stacks((yield* Campaign).record)
    let clash = found
    for (const id of found.parts.toReversed()) {
      const parts = stacks.without(clash.parts, id)
      const reason = parts.length > 0 && (yield* check(parts))
      if (reason) clash = { parts, reason }
    }
    return clash
  })

/** Gives whether the stack has a clash, which is then on record. */
const hasClash = (parts: Parts, check: Check, recheck = check): CampaignWork<boolean> =>
  Effect.gen(function* () {
    const { append } = yield* Campaign
    const reason = parts.length > 0 && (yield* check(parts))
    if (reason)
      yield* append({ type: 'clash/found', ...(yield* narrowed({ parts, reason }, recheck)) })
    return !!reason
  })

export const failsToLoad = (parts: Parts): CampaignWork<boolean> => hasClash(parts, loadFault)

/** The last check, before the sealed tasks are spent on a stack that has never run as a whole. */
export const failsAsAWhole = (parts: Parts): CampaignWork<boolean> =>
  Effect.gen(function* () {
    return (
      (yield* failsToLoad(parts)) ||
      (yield* hasClash(parts, pinFault)) ||
      (yield* hasClash(parts, shortfall(SHORTFALL), shortfall(SHORTFALL / 2)))
    )
  })
