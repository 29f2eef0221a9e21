/** What the search believes that it has gained, against what it has spent. */
import * as Plot from '@observablehq/plot'
import type { Estimate } from '../../../../trajectories/journal/results.ts'
import { estimate, points } from '../../../text/words.ts'
import type { Campaign } from '../../api.ts'
import { Chart } from '../parts/chart.tsx'
import { Card } from '../parts/layout.tsx'

const ABOUT =
  "The line is the best stack of mutations so far, over that night's champion, with its 95% interval. The search chose it by the same data, which flatters it. A diamond is what the sealed test measured."

export const Progress = ({ campaign }: { campaign: Campaign }) => (
  <Card title="Estimated gain against spend" about={ABOUT}>
    <Chart label="The challenger's estimated gain against spend" data={campaign} draw={draw} />
  </Card>
)

export const GAIN_PLOT: Plot.PlotOptions = {
  ...{ height: 240, marginTop: 24, marginBottom: 36, marginLeft: 40, marginRight: 24 },
  y: { label: 'Points', tickFormat: points, ticks: 5, nice: true, grid: true },
  color: { type: 'identity' },
}

type Point = Pick<Estimate, 'gain' | 'interval'> & { x: number; night?: number }

const ENDS = { y1: ({ interval }: Point) => interval[0], y2: ({ interval }: Point) => interval[1] }
const title = ({ gain, interval }: Point): string => estimate(gain, interval, points, ' points')

/** Estimates in a row, within their intervals. Each night has a line of its own. */
export const band = (estimates: Point[]): Plot.Markish[] => [
  Plot.ruleY([0], { strokeDasharray: '3 3' }),
  Plot.areaY(estimates, { x: 'x', ...ENDS, z: 'night', fill: 'var(--accent-wash)' }),
  Plot.ruleX(estimates.slice(-1), { x: 'x', ...ENDS, stroke: 'var(--accent)' }),
  Plot.line(estimates, { x: 'x', y: 'gain', z: 'night', stroke: 'var(--accent)' }),
  Plot.dot(estimates, { x: 'x', y: 'gain', fill: 'var(--accent)', r: 2, title, tip: true }),
]

function draw({ rounds, tests, spend }: Campaign): Plot.PlotOptions {
  const [unit, label, tickFormat] = spend.usd
    ? (['usd', 'Dollars spent', '$~f'] as const)
    : (['tokens', 'Tokens spent', '~s'] as const)
  const measured = tests.map(({ difference, interval, confirmed, spend }) => ({
    ...{ x: spend[unit], gain: difference, interval },
    colour: confirmed ? 'var(--good)' : 'var(--wary)',
  }))
  return {
    ...GAIN_PLOT,
    x: { label, tickFormat, domain: [0, spend[unit] || 1], ticks: 5 },
    marks: [
      band(rounds.map(({ best, night, spend }) => ({ ...best, night, x: spend[unit] ?? 0 }))),
      Plot.ruleX(measured, { x: 'x', ...ENDS, stroke: 'colour', strokeWidth: 2 }),
      Plot.dot(measured, { x: 'x', y: 'gain', fill: 'colour', symbol: 'diamond2', r: 7, title }),
    ],
  }
}
