/**
 * For tests: an ablation's real draws, record and estimates, in a world of dice. A group of tasks has
 * a chance of passing from Beta(½, ½). A component shifts its log-odds, by another amount in each group.
 */
import { Effect } from 'effect'
import { EvalRecord } from '../eval/record.ts'
import { score } from '../statistics/index.ts'
import { effectsOf } from './ablation.ts'
import { armsOf } from './design.ts'
import { drawHalves, presetsIn } from './draws.ts'

export const many = (count, make) => Array.from({ length: count }, (_, index) => make(index))

/** Park and Miller's generator: `draw` hashes, which is too slow for millions of rollouts. */
function dice(seed) {
  let state = (seed * 2654435761) % 2147483647
  const lot = () => {
    state = (state * 48271) % 2147483647
    return state / 2147483647
  }
  return { lot, normal: () => Math.sqrt(-2 * Math.log(lot())) * Math.cos(2 * Math.PI * lot()) }
}

const LOG_ODDS_OF_A_POINT = 0.08

/**
 * `points`: about what each component gives. `together`: the points of two that are both there.
 * `tokens`: a factor on their number. Nothing passes without the `essential` one. A component of
 * `rare` does nothing in most groups, and in one of twenty solves every task. `hard` is
 * the points that every preset loses.
 */
export function world({ points, together = [], tokens = {}, essential = '', rare = '', hard = 0 }) {
  const names = Object.keys(points)

  function group({ lot, normal }) {
    const chance = 0.001 + 0.998 * Math.sin((Math.PI / 2) * lot()) ** 2
    const shifts = names.map((name) => points[name] * (1 + normal()))
    const [size, isRare] = [1000 * Math.exp(0.7 * normal()), lot() < 0.05]
    return {
      chance(has) {
        if (essential && !has(essential)) return 0
        if (isRare && has(rare)) return 1
        let shift = names.reduce((all, name, index) => all + (has(name) ? shifts[index] : 0), -hard)
        for (const [a, b, more] of together) if (has(a) && has(b)) shift += more
        return 1 / (1 + ((1 - chance) / chance) * Math.exp(-LOG_ODDS_OF_A_POINT * shift))
      },
      tokens: (has) => names.reduce((all, it) => all * ((has(it) && tokens[it]) || 1), size),
    }
  }

  /** Over many groups, each with a random half of the components, as `fixed` does not say otherwise. */
  function truth(samples) {
    const random = dice(1)
    const cases = many(samples, () => [
      group(random),
      new Set(names.filter(() => random.lot() < 0.5)),
    ])
    const chance = (fixed) =>
      cases.reduce(
        (all, [{ chance }, half]) => all + chance((it) => fixed[it] ?? half.has(it)),
        0,
      ) / samples
    const effect = (name, fixed = {}) =>
      chance({ ...fixed, [name]: true }) - chance({ ...fixed, [name]: false })
    return {
      effects: names.map((name) => effect(name)),
      tokens: names.map((name) => (tokens[name] ?? 1) - 1),
      interaction: ([a, b]) => effect(a, { [b]: true }) - effect(a, { [b]: false }),
    }
  }

  const base = { name: 'whole', plugins: Object.fromEntries(names.map((it) => [it, { use: it }])) }
  const components = names.map((name) => ({
    name,
    change: { [name]: false },
    along: [],
    tools: [],
  }))

  /** New tasks for each seed. `related` of them in a row are a group. `design` overrides the plan's. */
  function ablate({ seed, tasks, related = 1, trials = 1, oneAtATime = false, design = {} }) {
    const random = dice(seed + 2)
    const groups = many(tasks / related, () => group(random))
    const ablation = { mode: 'without', components, pairs: [], ...design }
    const from = ablation.mode === 'with' ? { name: 'empty', plugins: {} } : base
    const size = { pairs: tasks * trials, seed }
    if (!oneAtATime)
      ablation.halves = Effect.runSync(drawHalves(from, ablation, size, () => Effect.succeed(true)))
    const plan = {
      ...{ tasks: many(tasks, (index) => `t${index}`), trials, budget: {}, suite: {} },
      ...{ presets: armsOf(from, ablation), ablation },
    }

    const record = new EvalRecord(plan)
    const presetsFor = presetsIn(plan)
    for (let trial = 1; trial <= trials; trial++)
      for (const [index, task] of plan.tasks.entries())
        for (const { name, plugins } of presetsFor(task, trial)) {
          const unit = Math.floor(index / related)
          const used = new Set(Object.values(plugins).map(({ use }) => use))
          const has = (it) => used.has(it)
          const reward = Number(random.lot() < groups[unit].chance(has))
          const inputTokens = groups[unit].tokens(has) * Math.exp(0.4 * random.normal())
          const rollout = {
            ...{ task, trial, unit: `g${unit}`, reward, outcome: reward ? 'passed' : 'failed' },
            ...{ usage: { inputTokens, outputTokens: 0 }, billedTokens: 0, usd: 0, tools: [] },
          }
          record.apply({ type: 'rollout/finished', preset: name, rollout }, 0)
        }
    const [first] = plan.presets
    const { passRate } = score(record.results.results.filter(({ preset }) => preset === first.name))
    return { ...effectsOf(record, ablation), rollouts: record.progress.scored, passRate }
  }

  return { truth, ablate }
}
