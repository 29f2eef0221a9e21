/** A forest plot of the mutations, now or after any earlier round. */

import { useState } from 'preact/hooks'
import { reachOf } from '../../../text/axis.ts'
import type { Standing } from '../../../text/cases.ts'
import { estimate, plural, points } from '../../../text/words.ts'
import type { Round } from '../../answers/campaign/history.ts'
import type { Campaign } from '../../api.ts'
import { Badge, toneOf } from '../parts/labels.tsx'
import { Card, Some } from '../parts/layout.tsx'
import { href } from '../route.ts'

const ABOUT =
  'A dot is what a mutation adds to the score, and its line is the 95% interval. These are estimates from the data that chose them: only the sealed test makes a claim.'

const MEANINGS: Record<Standing, string> = {
  proposed: 'has yet to be checked',
  weighing: 'is being measured',
  leading: 'is in the best stack so far',
  waiting: 'needs your answer',
  approved: 'you said yes',
  rejected: 'you said no',
  kept: 'is in the champion',
  provisional: 'is in the challenger, which is not confirmed',
  inconclusive: 'is not shown to help or to harm',
  reverted: 'the search dropped it',
  invalid: 'could not be tried',
  'taken out': 'you took it out of the champion',
}

export function Effects({ campaign: { id, candidates, rounds } }: { campaign: Campaign }) {
  const [chosen, choose] = useState<number>()
  const last = rounds.length - 1
  const place = Math.min(chosen ?? last, last)
  const earlier = place < last ? rounds[place] : undefined
  // One scale for all rounds, so that the lines are seen to narrow.
  const latest = reachOf(candidates.flatMap(({ effect }) => effect ?? []))
  const dots = rounds.flatMap(({ effects }) => Object.values(effects).map(({ gain }) => gain))
  const reach =
    Math.ceil(20 * dots.reduce((most, dot) => Math.max(most, Math.abs(dot)), latest)) / 20

  const slider = last > 0 && (
    <label class="row rounds muted small">
      After {plural(rounds[place]?.pairs ?? 0, 'pair')}
      <input
        type="range"
        aria-label="Round"
        max={last}
        value={place}
        onInput={({ currentTarget: { valueAsNumber: to } }) => choose(to < last ? to : undefined)}
      />
    </label>
  )
  return (
    <Card title="Effects of the mutations" about={ABOUT} aside={slider}>
      <Some of={candidates} first={16}>
        {(shown) => (
          <ol class="effects">
            <li class="muted small" aria-hidden>
              <span />
              <span class="axis">
                <span>{points(-reach)} worse</span>0
                <span class="number">better {points(reach)}</span>
              </span>
              <span class="number">points</span>
              <span class="number tokens">tokens</span>
            </li>
            {shown.map((one) => (
              <Row key={one.id} campaign={id} candidate={one} earlier={earlier} reach={reach} />
            ))}
          </ol>
        )}
      </Some>
      <p class="row spaced muted small">
        {[...new Set(candidates.map(({ standing }) => standing))].map((word) => (
          <span key={word}>
            <Badge word={word} /> {MEANINGS[word]}
          </span>
        ))}
      </p>
    </Card>
  )
}

interface RowProps {
  campaign: string
  candidate: Campaign['candidates'][number]
  earlier?: Round
  /** The effect at either end of the axis. */
  reach: number
}

function Row({ campaign, candidate, earlier, reach }: RowProps) {
  const { id, title, standing, reason, effect: latest } = candidate
  const effect = earlier ? earlier.effects[id] : latest
  const x = (gain: number): string => `${50 + 50 * Math.max(-1, Math.min(1, gain / reach))}%`
  return (
    <li>
      <span>
        <a href={href('campaign', { id: campaign, candidate: id })}>
          <span class="muted">{id}</span> {title}
        </a>{' '}
        <Badge word={standing} />
      </span>
      {effect ? (
        <>
          <svg class={`tone-${toneOf(standing)}`} aria-hidden="true">
            <line x1="50%" x2="50%" y2="100%" stroke="var(--line-strong)" />
            <line
              x1={x(effect.interval[0])}
              x2={x(effect.interval[1])}
              y1="50%"
              y2="50%"
              stroke-width="2"
            />
            <circle cx={x(effect.gain)} cy="50%" r="4" />
          </svg>
          <span class="number small">{estimate(effect.gain, effect.interval, points)}</span>
          <span class="number small tokens">
            {latest && !earlier && `${points(latest.tokens)}%`}
          </span>
        </>
      ) : (
        <span class="muted small reason">{(!latest && reason) || 'Not weighed yet.'}</span>
      )}
    </li>
  )
}
