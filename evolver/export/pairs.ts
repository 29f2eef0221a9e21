/** Preference pairs among the episodes of one contest. No reply is in two of them. */
import type { Exchange } from '../../trajectories/export/exchanges.ts'
import {
  type Identity,
  isImitable,
  isWellFormed,
  type Preference,
  type UsedReplies,
} from '../../trajectories/export/replies.ts'
import type { Opened } from './admission.ts'
import { type Episode, labelOf } from './episode.ts'
import { contrast, movesOf } from './moves.ts'

export interface Pair extends Preference {
  rule: string
  better: Opened
  worse: Opened
}

export type Pairing = (
  episodes: Episode[],
  open: (episode: Episode) => Opened,
  used: UsedReplies,
) => Iterable<Pair>

function takes(used: UsedReplies, { chosen, rejected }: Preference): boolean {
  const isFit = isImitable(chosen) && isWellFormed(rejected.reply)
  if (!isFit || used.has(chosen) || used.has(rejected)) return false
  return used.take(chosen) && used.take(rejected)
}

type PassedReply = Pick<Exchange, Identity> & { episode: Episode; index: number; isFit: boolean }

/** Cuts a failed run at its first reply that no passed run gave to the very same request. */
export const pairRollouts: Pairing = function* (episodes, open, used) {
  const answers = new Map<string, Map<string, PassedReply>>()
  for (const episode of episodes.filter(labelOf)) {
    for (const [index, exchange] of open(episode).exchanges.entries()) {
      const { asked, said, sampled, replayed } = exchange
      const answer = { asked, said, sampled, replayed, episode, index, isFit: isImitable(exchange) }
      answers.set(asked, (answers.get(asked) ?? new Map()).set(said, answer))
    }
  }
  if (answers.size === 0) return

  for (const episode of episodes.filter((episode) => labelOf(episode) === false)) {
    const worse = open(episode)
    const rejected = worse.exchanges.find(
      ({ asked, said }) => answers.get(asked)?.has(said) === false,
    )
    const others = [...(answers.get(rejected?.asked ?? '')?.values() ?? [])]
    const answer = others.find((other) => other.isFit && !used.has(other))
    if (!rejected || !answer) continue
    const better = open(answer.episode)
    const chosen = better.exchanges[answer.index] as Exchange
    const pair = { prompt: chosen, chosen, rejected, better, worse, rule: 'passed over failed' }
    if (takes(used, pair)) yield pair
  }
}

/** Why a helpful proposal is clearly better than another, if it is. */
function ruleFor(winner: Episode, loser: Episode): string | undefined {
  // A repeat is broken for its timing, and not for anything that it says.
  if (winner.patch === loser.patch) return undefined
  if (loser.finding === 'broken') return 'helpful over broken'
  const isApart = winner.worth && loser.worth && winner.worth[0] > loser.worth[1]
  return isApart ? 'better over worse' : undefined
}

/** `episodes` are in the order of their making. */
export const pairProposals: Pairing = function* (episodes, open, used) {
  // The widest differences go first.
  const ranked = episodes.toSorted((a, b) => (b.worth?.[0] ?? 0) - (a.worth?.[0] ?? 0))
  for (const winner of ranked.filter(({ finding }) => finding === 'helpful')) {
    const better = open(winner)
    for (const loser of ranked.toReversed()) {
      const rule = ruleFor(winner, loser)
      if (!rule) continue
      const worse = open(loser)
      const earlier = episodes.indexOf(winner) < episodes.indexOf(loser) ? 'better' : 'worse'
      const preference = contrast(movesOf(better).decisive, movesOf(worse).decisive, earlier)
      if (!preference || !takes(used, preference)) continue
      yield { ...preference, rule, better, worse }
      break
    }
  }
  for (const episode of episodes) {
    const opened = open(episode)
    for (const mend of movesOf(opened).mends)
      if (takes(used, mend))
        yield { ...mend, rule: 'mended over broken', better: opened, worse: opened }
  }
}
