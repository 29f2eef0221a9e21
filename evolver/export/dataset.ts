/** From episodes to the rows of a format, one at a time. */
import { Array as Arr } from 'effect'
import { type Atif, atifOf } from '../../trajectories/export/atif.ts'
import type { Exchange } from '../../trajectories/export/exchanges.ts'
import {
  isImitable,
  isWellFormed,
  threadsOf,
  UsedReplies,
} from '../../trajectories/export/replies.ts'
import { dpoRow, ktoRow, sftRow, type Trainer } from '../../trajectories/export/rows.ts'
import { admit, type Opened, type Scope } from './admission.ts'
import { type Caveat, caveatsOf } from './caveats.ts'
import { type Episode, type Exclusion, labelOf, outcomeOf, withoutFolder } from './episode.ts'
import { movesOf } from './moves.ts'
import { pairProposals, pairRollouts } from './pairs.ts'

export const FORMATS = [
  'openai-sft',
  'openai-dpo',
  'trl-sft',
  'trl-dpo',
  'trl-kto',
  'atif',
] as const
export type Format = (typeof FORMATS)[number]

export interface Row {
  data: object
  /** The episodes that it came of. */
  from: [Opened, ...Opened[]]
  /** What the format has no room for. */
  about: object
  caveats: Caveat[]
}

/** Each episode is in some row, or else is excluded once. */
export function* rowsOf(
  episodes: Episode[],
  format: Format,
  scope: Scope,
): Generator<Row | Exclusion> {
  const trainer = format.startsWith('openai') ? 'openai' : 'trl'
  const used = new UsedReplies()
  if (format.endsWith('dpo')) {
    for (const contest of Object.values(Arr.groupBy(episodes, ({ contest }) => `in ${contest}`)))
      yield* pairedRows(contest, trainer, scope, used)
    return
  }
  // Successes go first, so that a reply which led to both outcomes is not held against the model.
  const [others, successes] = Arr.partition(episodes, (episode) => labelOf(episode) === true)
  for (const episode of [...successes, ...others]) {
    const opened = admit(episode, scope)
    if (typeof opened === 'string') yield opened
    else if (format === 'atif') yield atifRow(opened, scope)
    else if (format === 'trl-kto') yield* labelledRows(opened, scope, used)
    else yield* imitatedRows(opened, trainer, scope, used)
  }
}

function describe({
  run,
  journal,
  suite,
  model,
  verdict,
  finding,
  verified,
  facts,
}: Opened): object {
  return { run, journal, suite, model, verdict, finding, verified, ...facts }
}

const stepOf = ({ run, step }: Exchange): object => ({ run, step })

/** What Creator had to take back is a failure, however its episode ended. */
function brokenIn(episode: Opened, { kind }: Scope): Set<Exchange> {
  const mends = kind === 'creator' ? movesOf(episode).mends : []
  return new Set(mends.map(({ rejected }) => rejected))
}

function* imitatedRows(
  episode: Opened,
  trainer: Trainer,
  scope: Scope,
  used: UsedReplies,
): Generator<Row | Exclusion> {
  const label = labelOf(episode)
  const isJudged = outcomeOf(episode) !== undefined
  if (isJudged && !label) return yield label === false ? 'failed' : 'undecided'
  if (!isJudged && episode.log.ending.status !== 'completed') return yield 'error'
  const broken = brokenIn(episode, scope)
  const threads = threadsOf(
    episode.exchanges.filter((one) => isImitable(one) && !broken.has(one) && used.take(one)),
  )
  if (threads.length === 0) yield 'duplicate'
  for (const thread of threads) {
    const replies = thread.at(-1)?.request.messages.filter(({ role }) => role === 'assistant') ?? []
    const hasContext = trainer === 'trl' && replies.length >= thread.length
    yield {
      data: sftRow(trainer, thread),
      from: [episode],
      about: { replies: thread.map(stepOf), episode: describe(episode) },
      caveats: [...caveatsOf(episode, thread), ...(hasContext ? (['context'] as const) : [])],
    }
  }
}

function* labelledRows(
  episode: Opened,
  scope: Scope,
  used: UsedReplies,
): Generator<Row | Exclusion> {
  const isSuccess = labelOf(episode)
  if (isSuccess === undefined) return yield 'undecided'
  const broken = brokenIn(episode, scope)
  const isGood = (exchange: Exchange): boolean => isSuccess && !broken.has(exchange)
  const exchanges = episode.exchanges.filter(
    (one) => used.take(one) && (isGood(one) ? isImitable(one) : isWellFormed(one.reply)),
  )
  if (exchanges.length === 0) yield 'duplicate'
  for (const exchange of exchanges) {
    yield {
      data: ktoRow(exchange, isGood(exchange)),
      from: [episode],
      about: { replies: [stepOf(exchange)], episode: describe(episode) },
      caveats: caveatsOf(episode, [exchange]),
    }
  }
}

function* pairedRows(
  contest: Episode[],
  trainer: Trainer,
  scope: Scope,
  used: UsedReplies,
): Generator<Row | Exclusion> {
  const unpaired = new Map<string, Episode>()
  for (const episode of contest) {
    const opened = admit(episode, scope)
    if (typeof opened === 'string') yield opened
    else unpaired.set(episode.run, episode)
  }
  const open = (episode: Episode): Opened => {
    const opened = admit(episode, scope)
    if (typeof opened !== 'string') return opened
    throw new Error(`the log of ${episode.run} changed while it was read`)
  }

  const pairing = scope.kind === 'creator' ? pairProposals : pairRollouts
  for (const { rule, better, worse, ...pair } of pairing([...unpaired.values()], open, used)) {
    const { prompt, chosen, rejected } = pair
    const side = (exchange: Exchange, episode: Opened): object => ({
      reply: stepOf(exchange),
      sawPrompt: exchange.asked === prompt.asked,
      episode: describe(episode),
    })
    const moved = chosen.asked === rejected.asked ? [] : (['moved'] as const)
    unpaired.delete(better.run)
    unpaired.delete(worse.run)
    yield {
      data: dpoRow(trainer, pair),
      from: [better, worse],
      about: { rule, chosen: side(chosen, better), rejected: side(rejected, worse) },
      caveats: [...caveatsOf(better, [chosen]), ...caveatsOf(worse, [rejected]), ...moved],
    }
  }
  for (const _ of unpaired) yield 'unpaired'
}

function atifRow(episode: Opened, { home }: Scope): Row {
  const document = atifOf(home, episode.run, episode.facts.reward)
  nameModel(document)
  const about = { episode: describe(episode) }
  return {
    data: { ...document, extra: { ...document?.extra, ...about } },
    from: [episode],
    about,
    caveats: [...caveatsOf(episode, episode.exchanges), 'conversation'],
  }
}

function nameModel(document?: Atif): void {
  if (document) document.agent.model_name = withoutFolder(document.agent.model_name)
  document?.subagent_trajectories?.forEach(nameModel)
}
