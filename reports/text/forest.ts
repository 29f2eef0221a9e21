/** A forest plot of the mutations' effects, in plain characters. */
import { Array as Arr } from 'effect'
import type { MutationEffect } from '../../trajectories/journal/results.ts'
import { reachOf } from './axis.ts'
import type { Case } from './cases.ts'
import { aligned } from './table.ts'
import { estimate, lines, points } from './words.ts'

/** Beside those that were chosen, which are all shown. */
const OTHER_ROWS = 8
const HALF = 10
/** A title stands beside its figures up to the first, and is cut at the second. */
const TITLE = { beside: 32, most: 88 }

export function describeEffects(cases: Case[]): string {
  const weighed = cases.filter((it): it is Case & { effect: MutationEffect } => !!it.effect)
  const shown = weighed.slice(0, weighed.filter(({ isChosen }) => isChosen).length + OTHER_ROWS)
  const reach = reachOf(shown.map(({ effect }) => effect))
  const names = shown.map(({ id, title }) => `${id} ${clipped(title)}`)
  // Long titles often begin alike, as those of one text's alternatives do.
  const isAbove = shown.some(({ title }) => title.length > TITLE.beside)
  const rows = shown.map(({ effect, standing }, index) => [
    isAbove ? '' : (names[index] as string),
    bar(effect, reach),
    estimate(effect.gain, effect.interval, points),
    `${points(effect.tokens)}%`,
    standing,
  ])
  const axis = `${'worse'.padEnd(HALF)}0${'better'.padStart(HALF)}`
  const [head, ...figures] = aligned([['', axis, 'points', 'tokens', ''], ...rows])
  const rest = Object.entries(
    Arr.groupBy(
      cases.filter((it) => !shown.some(({ id }) => id === it.id)),
      (it) => it.standing,
    ),
  )
  return lines([
    'Effects, estimated from the data that chose them, with 95% intervals:',
    head,
    ...figures.flatMap((line, index) => [isAbove && `  ${names[index]}`, line]),
    rest.length > 0 &&
      `  Not shown: ${rest.map(([standing, { length }]) => `${length} ${standing}`).join(', ')}.`,
  ])
}

function clipped(title: string): string {
  const letters = [...title.replace(/\s+/g, ' ')]
  return (letters.length > TITLE.most ? [...letters.slice(0, TITLE.most - 1), '…'] : letters).join(
    '',
  )
}

function bar({ gain, interval: [low, high] }: MutationEffect, reach: number): string {
  const place = (value: number): number => Math.round((HALF * value) / reach)
  const mark = (at: number): string => {
    const isWithin = place(low) <= at && at <= place(high)
    if (at === place(gain)) return '●'
    return at === 0 ? (isWithin ? '┼' : '│') : isWithin ? '─' : ' '
  }
  return Arr.range(-HALF, HALF).map(mark).join('')
}
