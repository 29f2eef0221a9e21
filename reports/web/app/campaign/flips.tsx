/** The tasks that came out differently. Each leads to its two runs, side by side. */
import type { Flip } from '../../answers/campaign/campaigns.ts'
import { Card, Some } from '../parts/layout.tsx'
import { href } from '../route.ts'
import { holds } from '../source.ts'

export function Flips({ title, flips }: { title: string; flips: Flip[] }) {
  const splits = [...new Set(flips.map(({ split }) => split))].sort()
  const about =
    flips.length > 0
      ? 'Each opens its two runs where they first part.'
      : 'No task has come out differently.'
  return (
    <Card title={title} about={about}>
      {splits.map((split) => (
        <OfSplit key={split} split={split} flips={flips.filter((flip) => flip.split === split)} />
      ))}
    </Card>
  )
}

function OfSplit({ split, flips }: { split: string; flips: Flip[] }) {
  const wins = flips.filter(({ isWin }) => isWin).length
  const hasTrials = new Set(flips.map(({ trial }) => trial)).size > 1
  return (
    <>
      <h3>
        {split}{' '}
        <span class="muted small">
          won {wins}, lost {flips.length - wins}
        </span>
      </h3>
      <Some of={flips} first={40}>
        {(shown) => (
          <ul class="flips row small">
            {shown.map(({ task, trial, isWin, runs }) => (
              <li key={runs.b} class={isWin ? 'tone-good' : 'tone-bad'}>
                <a href={holds('sideBySide', runs) ? href('compare', runs) : undefined}>
                  <strong>{isWin ? 'won' : 'lost'}</strong> {task}
                  {hasTrials && ` #${trial}`}
                </a>
              </li>
            ))}
          </ul>
        )}
      </Some>
    </>
  )
}
