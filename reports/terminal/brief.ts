/** What a campaign has to say in the morning, or at any time before. */
import type { Interval, Score } from '../../evals/statistics/index.ts'
import type { CampaignResult, Pending } from '../../evolver/state/result.ts'
import type { Ending, SealedTest } from '../../trajectories/journal/results.ts'
import {
  count,
  dollars,
  duration,
  lines,
  paragraphs,
  percent,
  plural,
  points,
  range,
} from '../text/words.ts'
import { describeDiagnosis } from './campaign.ts'
import { describeEarlierUse, describeForecast } from './plan.ts'

const ENDINGS: Record<Ending, string> = {
  candidates: 'all planned candidates were tried',
  tasks: 'its tasks have served as many pairs as they usefully can; add tasks',
  'bad-proposals': 'the last proposals all failed their checks or their screen',
  budget: "the budget was used up, but for the sealed test's share",
  'no-failures': 'the incumbent failed no dev task; try harder tasks',
  'no-ideas': 'the catalogue has nothing more for the failures that remain',
  diagnosed: 'it was to diagnose only',
}

const isKept = ({ verdict }: { verdict: string }): boolean => verdict === 'kept'
const QUESTIONS = { try: 'May it be tried?', keep: 'May it be kept?' }

/** Makes a command line of the words after `theseus`. */
export type Hint = (words: string) => string

/** `command` runs the champion. */
export function brief(result: CampaignResult, command: string, hint: Hint): string {
  const { id, candidates, pending, ending, forecast, diagnosis } = result
  const isEarly = candidates.length + pending.length === 0
  return paragraphs([
    lines([`\nBrief for ${id}`, headline(result), describeReverts(result)]),
    isEarly && diagnosis && describeDiagnosis(diagnosis),
    isEarly && forecast && !ending && describeForecast(forecast),
    result.test && lines(describeTest(result.test, result)),
    lines([...candidates.map(describeCandidate), ending && describeEnding(ending)]),
    ...candidates
      .filter(isKept)
      .map(({ id, diff = '' }) => `What ${id} changed:\n${diff.trimEnd()}`),
    ...pending.map(describePending),
    lines([describeSpend(result), describeEarlierUse(result.earlierUse)]),
    nextSteps(result, command, hint),
  ])
}

export function headline({
  status,
  damage,
  failure,
  pause,
  candidates,
  champion,
  test,
}: CampaignResult): string {
  if (damage) return damage
  if (failure) return `The proposer failed every time, so nothing was tried or learned. ${failure}`
  if (status === 'running') return 'It is running. The test stays sealed until it ends.'
  if (status === 'waiting') return 'It is waiting for your answer.'
  if (status === 'paused') return `It is paused. ${pause ?? ''}`.trimEnd()
  if (candidates.length === 0) return 'No candidate was tried, so nothing was learned.'
  if (champion.isSeed) return 'Nothing was shown to help. The seed stays the champion.'

  const kept = `${candidates.filter(isKept).length} of ${plural(candidates.length, 'candidate')}`
  return test?.confirmed
    ? `Kept ${kept}, and the sealed test confirms a gain.`
    : `Kept ${kept}, but the sealed test does not confirm a gain.`
}

/** What the page says beside the figures of the test. */
export function briefNotes(result: CampaignResult): string[] {
  const { test, champion, ending, forecast, status } = result
  return [
    describeReverts(result),
    test && !champion.isSeed && `Control: ${describeControl(test).replace(/\n +/, '. ')}.`,
    test && describeScope(result),
    ending && describeEnding(ending),
    forecast && status !== 'completed' && !ending && describeForecast(forecast),
    describeEarlierUse(result.earlierUse),
  ].flatMap((note) => note || [])
}

const describeReverts = ({ reverted }: CampaignResult): string | false =>
  reverted.length > 0 &&
  `You have since reverted ${reverted.join(', ')}. The sealed test's figures are those of the champion before the revert; the present one has not been measured.`

const describeEnding = (ending: Ending): string => `The search ended because ${ENDINGS[ending]}.`

const describeScope = ({ model, scope }: CampaignResult): string =>
  `This holds for ${model} on ${scope}, and for these kinds of task only.`

function describeTest(test: SealedTest, result: CampaignResult): string[] {
  const { champion } = result
  if (test.tasks === 0) return ['The sealed tasks stay sealed.']
  const size = `${test.tasks < test.planned ? `${test.tasks} of the planned ` : ''}${plural(test.planned, 'task')}`
  return [
    `Sealed test, ${size}${test.trials > 1 ? ` in ${test.trials} trials` : ''}, with 95% intervals:`,
    `  seed      ${describeScore(test.seed)}`,
    ...(champion.isSeed
      ? ['  champion  the seed itself']
      : [
          `  champion  ${describeScore(test.champion)}, with ${percent(1 + test.tokens)} of the seed's tokens`,
          `  gain      ${describeGain(test)}`,
          `  control   ${describeControl(test)}`,
        ]),
    describeScope(result),
  ]
}

function describeControl({ control }: SealedTest): string {
  if (!control) return 'none: the budget ran out'
  if (control.attempts === 1)
    return "the seed itself: the champion's tokens buy it no second attempt"
  const { attempts, score } = control
  return (
    `${describeScore(score)}: the seed's best of ${attempts.toFixed(1)} attempts, for the champion's tokens\n` +
    `            The champion leads it by ${describeGain(control)}`
  )
}

const describeScore = ({ passed, failed, passRate, interval }: Score): string =>
  `${percent(passRate)} (${range(interval, percent)}), ${passed} of ${passed + failed} solved`

const describeGain = (lead: { difference: number | null; interval: Interval }): string =>
  lead.difference === null
    ? 'unknown'
    : `${points(lead.difference)} points (${range(lead.interval, points)})`

function describeCandidate(candidate: CampaignResult['candidates'][number]): string {
  const { id, title, reason, rationale, prediction, outcome, screen = '' } = candidate
  const why = isKept(candidate)
    ? [
        rationale && `Why: ${rationale}`,
        prediction && `Predicted: ${prediction}`,
        prediction && outcome && `Outcome: ${outcome}`,
      ]
    : []
  const onDev = !reason.includes(screen) && `On dev: ${screen}`
  const parts = [`${id} ${title}`, reason, onDev, ...why]
  return parts.filter(Boolean).join('\n   ')
}

const describePending = ({ id, title, question, rationale, diff }: Pending): string =>
  question
    ? `${id} ${title}. ${QUESTIONS[question]}\n${rationale ?? ''}\n${diff?.trimEnd() ?? ''}`
    : `${id} ${title} has no verdict yet.`

const describeSpend = ({ spend }: CampaignResult): string =>
  `Spent ${plural(spend.rollouts, 'rollout')}, ${count(spend.tokens)} tokens and ${duration(spend.seconds)}.` +
  (spend.usd === 0 ? '' : ` The cost is ${dollars(spend.usd)}.`) +
  (spend.replayedTokens > 0 ? ` Replays saved ${count(spend.replayedTokens)} tokens.` : '')

function nextSteps(
  { id, status, pending, failure }: CampaignResult,
  command: string,
  hint: Hint,
): string {
  if (status === 'running' || failure) return ''
  if (status === 'completed') return `Run the champion:\n  ${command}`
  const asked = pending.find(({ question }) => question)
  return lines([
    asked &&
      `Answer with: ${hint(`approve ${asked.id}`)}, or ${hint(`reject ${asked.id} --comment "why"`)}`,
    `To go on: ${hint(`resume ${id}`)}`,
  ])
}
