/** A real campaign on a pool of mutations. */
import { planted, plantedIn, ROLLOUT_TOKENS } from '../../../evolver/campaign/dice.fixture.ts'
import { simulate } from '../../../evolver/campaign/simulation.fixture.ts'
import { chanceIn, type Found, type Pool, SEARCH_TASKS } from './pool.ts'

const [DEV, SEALED] = [30, 150]
/** What a campaign sets aside for these sealed tasks: in rollouts, or as a share of a smaller budget. */
const RESERVE = { rollouts: 720, share: 0.4 }

export async function campaignOn(
  pool: Pool,
  rollouts: number,
  name: string,
): Promise<Found & { isConfirmed: boolean }> {
  const budget = Math.min(rollouts + RESERVE.rollouts, rollouts / (1 - RESERVE.share))
  const { record, paid } = await simulate(
    {
      ...{ dev: DEV, gate: SEARCH_TASKS - DEV, test: SEALED },
      budget: { tokens: ROLLOUT_TOKENS * budget },
      chance: (task, all) =>
        chanceIn(
          pool,
          all.map(({ number }) => number),
          task.number,
        ),
    },
    name,
    (request) => {
      const number = request.precedents.length
      return number < pool.mutations.length ? planted(request, { number }) : undefined
    },
  )
  const { challenger, test } = record.night
  const parts = challenger ? plantedIn(challenger.preset).map(({ number }) => number) : []
  return { parts, rollouts: paid, isConfirmed: !!test?.confirmed }
}
