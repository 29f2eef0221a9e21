/** What all pairs so far say of each mutation's effect on reward and on tokens. */
import {
  ALPHA,
  type Contrast,
  type Fit,
  type Interval,
  mean,
  type Normal,
  type Observation,
  type Prior,
  quantile,
  regress,
  score,
} from '../../evals/statistics/index.ts'
import type {
  Estimate,
  MutationEffect,
  Parts,
  Rollout,
} from '../../trajectories/journal/results.ts'
import { totalTokens } from '../../trajectories/log/exchange.ts'
import type { CampaignRecord } from '../state/record.ts'

/** In published ablations one component is worth 2 to 6 points. A new loop can be worth 40. */
export const REWARD: Prior = { small: 0.04, large: 0.35, largeShare: 0.05, noise: 0.27, factors: 3 }
/** Any effect may be large under this one, so its intervals owe nothing to a guess at their sizes. */
const WIDE: Prior = { ...REWARD, small: REWARD.large, factors: undefined }
/** As a share of a rollout's tokens. */
const TOKENS: Prior = { small: 0.1, large: 0.6, largeShare: 0.2, noise: 0.1 }
/** What a pair from before a large change still counts for. */
const DISCOUNT = 0.25

export class Effects {
  private static readonly latest = new WeakMap<CampaignRecord, [number, Effects]>()
  readonly reward: Fit
  private readonly unshrunk: Fit
  private readonly cost: Fit
  private readonly tallies = new Map<string, Pick<MutationEffect, 'pairs' | 'wins' | 'losses'>>()

  private constructor(private readonly record: CampaignRecord) {
    const rewards = observationsOf(record, ({ reward }) => reward)
    this.reward = regress(rewards, REWARD)
    this.unshrunk = regress(rewards, WIDE)
    this.cost = regress(observationsOf(record, tokenShares(record)), TOKENS)
    for (const { plus, minus, rollouts } of record.pairs) {
      const lead = rollouts[0].reward - rollouts[1].reward
      for (const id of plus) this.count(id, lead)
      for (const id of minus) this.count(id, -lead)
    }
  }

  /** Fitted anew only when the evidence has changed. */
  static of(record: CampaignRecord): Effects {
    const evidence = record.pairs.length + record.largeChanges.length
    const [fitted, known] = Effects.latest.get(record) ?? []
    const effects = known && fitted === evidence ? known : new Effects(record)
    Effects.latest.set(record, [evidence, effects])
    return effects
  }

  /** The relative change: -0.25 is a quarter less. */
  tokens(contrast: Contrast): Normal {
    const { mean, sd } = this.cost.of(contrast)
    return { mean: asChange(mean), sd }
  }

  /** The sum of the parts' gains, as far as the champion has that much left to gain. */
  gain(parts: Parts): Normal {
    const { mean, sd } = this.reward.of({ plus: parts, minus: [] })
    const [least] = score(this.record.onDev(this.record.champion)).rewardInterval
    return { mean: parts.length > 1 ? Math.min(mean, 1 - least) : mean, sd }
  }

  estimate(parts: Parts): Estimate {
    const [gain, cost] = [this.gain(parts), this.cost.of({ plus: parts, minus: [] })]
    const asGain = (share: number): number => Math.max(-1, Math.min(1, share))
    // The shrunk estimate's own interval would miss a large effect that has had few pairs.
    const beliefs = [gain, this.unshrunk.of({ plus: parts, minus: [] })]
    const ends = beliefs.flatMap((belief) => intervalOf(belief, asGain))
    return {
      gain: rounded(asGain(gain.mean)),
      interval: [Math.min(...ends), Math.max(...ends)],
      tokens: rounded(asChange(cost.mean)),
      tokensInterval: intervalOf(cost, asChange),
    }
  }

  /** Whether any pair has had it on one side only. */
  isWeighed(id: string): boolean {
    return this.tallies.has(id)
  }

  effectOf(id: string): MutationEffect | undefined {
    const tally = this.tallies.get(id)
    return tally && { ...this.estimate([id]), ...tally }
  }

  private count(id: string, lead: number): void {
    const tally = this.tallies.get(id) ?? { pairs: 0, wins: 0, losses: 0 }
    tally.pairs++
    tally.wins += Number(lead > 0)
    tally.losses += Number(lead < 0)
    this.tallies.set(id, tally)
  }
}

/** A pair from before a large change says all that it did of that change, and less of the others. */
function observationsOf(
  { pairs, largeChanges }: CampaignRecord,
  measure: (rollout: Rollout, pair: number) => number,
): Observation[] {
  const isLarge = (id: string): boolean => largeChanges.some((change) => change.id === id)
  const dated = largeChanges.at(-1)?.pairsBefore ?? 0
  return pairs.flatMap(({ plus, minus, rollouts, reach }, index) => {
    const difference = measure(rollouts[0], index) - measure(rollouts[1], index)
    if (index >= dated) return { plus, minus, difference, reach, weight: 1 }
    const ofLarge = { plus: plus.filter(isLarge), minus: minus.filter(isLarge) }
    return [
      { plus, minus, difference, reach, weight: DISCOUNT },
      { ...ofLarge, difference, reach, weight: 1 - DISCOUNT },
    ]
  })
}

/** A rollout's tokens as a share of the usual at its time, which a large change moves. */
function tokenShares({
  pairs,
  largeChanges,
}: CampaignRecord): (rollout: Rollout, pair: number) => number {
  const tokensOf = ({ usage }: Rollout): number => totalTokens(usage)
  const starts = [0, ...largeChanges.map(({ pairsBefore }) => pairsBefore)]
  const usual = starts.map((start, nth) =>
    mean(pairs.slice(start, starts[nth + 1]).flatMap(({ rollouts }) => rollouts.map(tokensOf))),
  )
  return (rollout, pair) =>
    tokensOf(rollout) / (usual[starts.findLastIndex((start) => start <= pair)] || 1)
}

/** A difference is a share of the two sides' mean, so it lies between -2 and 2. */
function asChange(difference: number): number {
  const bounded = Math.max(-2, Math.min(1.9, difference))
  return (2 + bounded) / (2 - bounded) - 1
}

const intervalOf = (belief: Normal, scale: (value: number) => number): Interval => [
  rounded(scale(quantile(belief, ALPHA / 2))),
  rounded(scale(quantile(belief, 1 - ALPHA / 2))),
]

/** The journal has an estimate of each open mutation for each round. */
const rounded = (value: number): number => Math.round(value * 1e4) / 1e4 + 0
