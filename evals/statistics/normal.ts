/** A normal distribution, as what is believed of an effect. */
import jStat from 'jstat'

export interface Normal {
  mean: number
  sd: number
}

export const density = ({ mean, sd }: Normal, value: number): number =>
  jStat.normal.pdf(value, mean, sd)

export const chanceAbove = ({ mean, sd }: Normal, value: number): number =>
  1 - jStat.normal.cdf(value, mean, sd)

export const quantile = ({ mean, sd }: Normal, share: number): number =>
  jStat.normal.inv(share, mean, sd)
