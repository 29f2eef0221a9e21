/** A `Budget` is a limit, and a `Cost` an amount. What is left of a budget is a budget again. */
import { z } from 'zod'

export const Budget = z.object({
  tokens: z.number().optional(),
  usd: z.number().optional(),
  /** Of work, without pauses. */
  hours: z.number().optional(),
})
export type Budget = z.infer<typeof Budget>

export const Cost = z.object({
  tokens: z.number(),
  /** Null when the price is unknown. */
  usd: z.number().nullable(),
  /** A run's bill has none: runs overlap, so only the clock can time the work. */
  seconds: z.number().optional(),
})
export type Cost = z.infer<typeof Cost>

export const FREE: Required<Cost> = { tokens: 0, usd: 0, seconds: 0 }

/** Infinite in each part that has no limit. */
export const remaining = (
  { tokens = Infinity, usd = Infinity, hours = Infinity }: Budget,
  spent: Cost = FREE,
): Required<Budget> => ({
  tokens: tokens - spent.tokens,
  usd: usd - (spent.usd ?? 0),
  hours: hours - (spent.seconds ?? 0) / 3600,
})

/** The limit under which `more` is left once `spent` has been paid. */
export const onTopOf = (spent: Required<Cost>, more: Budget): Budget => ({
  tokens: more.tokens && more.tokens + spent.tokens,
  usd: more.usd && more.usd + (spent.usd ?? 0),
  hours: more.hours && more.hours + spent.seconds / 3600,
})

/** How many times the cost can be paid. Infinite if it meets no limit. */
export function howMany({ tokens, usd, hours }: Required<Budget>, cost: Required<Cost>): number {
  const buys = (have: number, price: number | null): number => (have <= 0 ? 0 : have / (price ?? 0))
  return Math.min(buys(tokens, cost.tokens), buys(usd, cost.usd), buys(3600 * hours, cost.seconds))
}

export const isSpent = ({ tokens = Infinity, usd = Infinity, hours = Infinity }: Budget): boolean =>
  tokens <= 0 || usd <= 0 || hours <= 0

/** Null if any part is unknown. */
export const sumUsd = (costs: (number | null)[]): number | null =>
  costs.reduce((sum, cost) => (sum === null || cost === null ? null : sum + cost), 0)

export const plus = (a: Cost, b: Cost): Required<Cost> => ({
  tokens: a.tokens + b.tokens,
  usd: sumUsd([a.usd, b.usd]),
  seconds: (a.seconds ?? 0) + (b.seconds ?? 0),
})

/** The cost of so many, of which `atOnce` take their time together. */
export const times = (count: number, cost: Required<Cost>, atOnce = 1): Required<Cost> => ({
  tokens: count * cost.tokens,
  usd: cost.usd && count * cost.usd,
  seconds: (count * cost.seconds) / atOnce,
})

/** In each part. */
export const dearer = (a: Required<Cost>, b: Required<Cost>): Required<Cost> => ({
  tokens: Math.max(a.tokens, b.tokens),
  usd: Math.max(a.usd ?? 0, b.usd ?? 0),
  seconds: Math.max(a.seconds, b.seconds),
})
