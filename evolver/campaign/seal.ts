/** The sealed test: the challenger against the champion. The one claim rests on it, and so does its size. */

import { Array as Arr, Effect } from 'effect'
import type { Work } from '../../evals/scheduler/scheduler.ts'
import {
  differenceInterval,
  differences,
  type Pair,
  ratioInterval,
  scorable,
  score,
} from '../../evals/statistics/index.ts'
import { Unavailable } from '../../trajectories/base/unavailable.ts'
import type {
  Challenger,
  Control,
  Lead,
  Look,
  Rollout,
  SealedTest,
} from '../../trajectories/journal/results.ts'
import { MAX_TRIALS } from '../planning/power.ts'
import { changeIn, tokensOf } from '../search/pairs.ts'
import type { CampaignRecord } from '../state/record.ts'
import { onlyRemoves, questionIn, sizeTest } from './challenger.ts'
import { alphaOf, Looks } from './looks.ts'
import { Campaign, type CampaignWork, Rollouts } from './services.ts'

const MAX_ATTEMPTS = 10
const TRIALS_A_NIGHT = MAX_TRIALS * MAX_ATTEMPTS

/** The rollouts that confirmed a champion were lucky ones, so each night has trials of its own. */
const trialsBefore = ({ nights }: CampaignRecord): number => (nights.length - 1) * TRIALS_A_NIGHT

/** Without a challenger that has a fair chance, the test has no pairs, and the tasks stay sealed. */
export const seal: CampaignWork = Effect.gen(function* () {
  const { record, tasks, append } = yield* Campaign
  const { challenger } = record.night
  const unopened = { ...figuresOf([]), planned: tasks.test.length, trials: 0 }
  const test =
    challenger && !challenger.heldBack
      ? yield* sealedTest(challenger, record.night.look ?? (yield* open(challenger)))
      : { ...unopened, atLeast: -1, confirmed: false, control: null }
  yield* append({ type: 'test/scored', test })
})

const open = (challenger: Challenger): CampaignWork<Look> =>
  Effect.gen(function* () {
    const campaign = yield* Campaign
    const number = (yield* Looks).take(questionIn(campaign), campaign.record.plan.id)
    const alpha = alphaOf(number)
    const { tasks, trials } = sizeTest(campaign, challenger, alpha)
    const look = { number, alpha, tasks, trials }
    yield* campaign.append({ type: 'test/opened', look })
    return look
  })

const sealedTest = (challenger: Challenger, look: Look): CampaignWork<SealedTest> =>
  Effect.gen(function* () {
    const { record, tasks } = yield* Campaign
    const rollouts = yield* Rollouts
    const sides = { incumbent: record.champion, candidate: challenger.preset }
    const sealed = tasks.test.slice(0, look.tasks)
    const trials = Arr.makeBy(look.trials, (nth) => trialsBefore(record) + nth + 1)
    yield* Effect.forEach(trials, (trial) =>
      rollouts.paired(sides, sealed, { stage: 'seal', trial }),
    ).pipe(Effect.catchTag('OutOfBudget', () => Effect.void))

    const made = trials.flatMap((trial) =>
      sealed.flatMap((task) => rollouts.known(sides, task, trial) ?? []),
    )
    if (made.some(({ incumbent }) => incumbent.status === 'error')) yield* ruleOutOutage
    const pairs = scorable(made)
    const figures = figuresOf(pairs)
    const attempts = Math.min(MAX_ATTEMPTS, Math.max(1, 1 + figures.tokens))
    return {
      ...figures,
      ...ruling(record, challenger, look, pairs),
      planned: tasks.test.length,
      trials: look.trials,
      control: yield* Effect.catchTag(control(pairs, attempts), 'OutOfBudget', () =>
        Effect.succeed(null),
      ),
    }
  })

const leadIn = (pairs: Pair[]): Lead => ({
  difference: pairs.length > 0 ? changeIn(pairs).gain : null,
  interval: differenceInterval(differences(pairs)),
})

const figuresOf = (
  pairs: Pair[],
): Lead & Pick<SealedTest, 'tasks' | 'seed' | 'champion' | 'tokens'> => ({
  tasks: new Set(pairs.map(({ candidate }) => candidate.task)).size,
  seed: score(pairs.map(({ incumbent }) => incumbent)),
  champion: score(pairs.map(({ candidate }) => candidate)),
  ...leadIn(pairs),
  tokens: changeIn(pairs).tokens,
})

/** Both halves of a saving must be shown, so each may use the look's whole chance of an error. */
function ruling(
  record: CampaignRecord,
  { claim, parts }: Challenger,
  look: Look,
  pairs: Pair[],
): Pick<SealedTest, 'atLeast' | 'confirmed'> {
  // Only one end of the interval is used.
  const level = { alpha: 2 * look.alpha }
  const [atLeast] = differenceInterval(differences(pairs), level)
  if (claim === 'gain') return { atLeast, confirmed: atLeast > 0 }

  const [, mostTokens = Infinity] = ratioInterval(tokensOf(pairs), level) ?? []
  const isLeaner = mostTokens < 0 || (onlyRemoves(record, parts) && changeIn(pairs).tokens <= 0)
  const solvesAny = pairs.some(({ candidate }) => candidate.reward > 0)
  return { atLeast, confirmed: atLeast > -record.plan.margin && isLeaner && solvesAny }
}

/** An error on a sealed task stands only if the model still answers elsewhere. A resume tries it again. */
const ruleOutOutage: CampaignWork = Effect.gen(function* () {
  const { record, tasks } = yield* Campaign
  const rollouts = yield* Rollouts
  const sound = tasks.dev.find(
    ({ id }) => (record.rollout(record.plan.preset, id)?.outcome ?? 'error') !== 'error',
  )
  const probe = sound && (yield* rollouts.probe(record.champion, sound, 'seal'))
  if (probe?.status === 'error') return yield* new Unavailable({ message: probe.output })
}).pipe(Effect.catchTag('OutOfBudget', () => Effect.void))

/** The verifier picks the best attempt, which no real harness could, so this flatters the champion. */
const control = (pairs: Pair[], attempts: number): CampaignWork<Control> =>
  Effect.gen(function* () {
    const { record, tasks, concurrency } = yield* Campaign
    const rollouts = yield* Rollouts
    const taskOf = new Map(tasks.test.map((task) => [task.id, task]))

    const bestOf = ({ incumbent: first, candidate }: Pair, index: number): Work<Pair> =>
      Effect.gen(function* () {
        // A fraction of an attempt is a whole one for that share of the tasks.
        const allowed = Math.floor(attempts * (index + 1)) - Math.floor(attempts * index)
        const task = [taskOf.get(first.task) ?? []].flat()
        let best: Rollout = first
        for (let nth = 1; nth < allowed && best.outcome !== 'passed'; nth++) {
          const trial = first.trial + nth * MAX_TRIALS
          const [next] = yield* rollouts.of(record.champion, task, { stage: 'control', trial })
          if (next && next.reward > best.reward) best = next
        }
        return { incumbent: best, candidate }
      })

    const repeated = yield* Effect.forEach(pairs, bestOf, { concurrency })
    return {
      attempts,
      score: score(repeated.map(({ incumbent }) => incumbent)),
      ...leadIn(repeated),
    }
  })
