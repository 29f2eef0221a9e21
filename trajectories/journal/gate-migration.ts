/**
 * Campaigns of version 1 put one candidate at a time to a gate. This gives their lines the events
 * of today's search, up to the line with which a later Theseus took the journal up.
 */
import type { Line } from '../base/jsonl.ts'

type Json = Record<string, unknown>

interface Tried {
  id: string
  entries: string[]
  /** The archived candidates whose changes its preset has too. */
  ancestors: string[]
  preset?: unknown
  tokens?: number
}

/** Version 1 confirmed a gain by a two-sided 95% interval. */
const [ALPHA, Z] = [0.025, 1.96]
/** Today's pairs have the trials after this one. */
const LAST_OTHER_TRIAL = 5

export function* withoutGate(lines: Iterable<Line>): Generator<Line> {
  let campaign: GatedCampaign | undefined
  for (const line of lines) {
    const { type, version, plan, time } = line.json
    if (type === 'campaign/planned' && version === 1) campaign = new GatedCampaign(Object(plan))
    if (Number(version) > 1) campaign = undefined
    if (!campaign) yield line
    else for (const json of campaign.events(line.json)) yield { ...line, json: { ...json, time } }
  }
}

class GatedCampaign {
  private readonly tried = new Map<unknown, Tried>()
  /** Those that changed the incumbent, in that order. */
  private readonly joined: (Tried & { judged: Json })[] = []
  /** What holds only if version 1 finished the campaign. Otherwise today's search goes on with it. */
  private readonly atTheEnd: Json[] = []
  private isTestOpen = false

  constructor(private readonly plan: Json) {}

  events(json: Json): Json[] {
    const tried = this.tried.get(json.candidate)
    switch (json.type) {
      case 'rollout/finished':
        return [
          json.stage === 'gate' ? { ...json, stage: 'weigh' } : json,
          ...(tried ? this.pairOf(json, tried) : []),
          ...(json.stage === 'seal' ? this.opening() : []),
        ]
      case 'incumbent/diagnosed': {
        const preset = this.joined.at(-1)?.preset ?? this.plan.preset
        return [{ ...json, parts: this.provisional, preset }]
      }
      case 'candidate/proposed': {
        const parent = this.tried.get(json.parent)
        this.tried.set(json.candidate, {
          id: `${json.candidate}`,
          entries: Object.keys(Object(Object(json.mutation).plugins)),
          ancestors: parent ? [...parent.ancestors, parent.id] : [],
        })
        return [json]
      }
      case 'candidate/checked':
        if (tried) tried.preset = json.preset
        return [{ ...json, needs: tried ? this.needsOf(tried) : [] }]
      case 'candidate/screened':
        if (tried) tried.tokens = Object(json.screening).tokens
        return [json]
      case 'gate/weighed': {
        const effects = { [`${json.candidate}`]: effectOf(json, tried?.tokens) }
        return [{ type: 'effects/estimated', effects }]
      }
      case 'candidate/judged':
        return this.judging(Object(json.candidate)) ?? [json]
      case 'search/ended':
        this.atTheEnd.push(
          json.ending === 'gate-entries' ? { ...json, ending: 'candidates' } : json,
        )
        return []
      case 'campaign/finished':
        return [...this.atTheEnd, ...scoring(json.test), json]
      default:
        return [json]
    }
  }

  /** A small suite's champion took these in on trust. Until its end, they can still be weighed. */
  private get provisional(): string[] {
    const onTrust = this.joined.filter(({ judged }) => judged.verdict === 'provisional')
    return inOrder(onTrust.flatMap(withAncestors))
  }

  /** Undefined for a verdict that left the incumbent as it was. */
  private judging(judged: Json): Json[] | undefined {
    const tried = this.tried.get(judged.id)
    if (!tried || (judged.verdict !== 'kept' && judged.verdict !== 'provisional')) return undefined
    const { id, ancestors, preset } = tried
    const verdict = { type: 'candidate/judged', candidate: judged }
    const reason = `${id}, which was taken, includes it.`
    const joining = [
      { ...verdict, champion: preset },
      ...ancestors.map((ancestor) => ({ type: 'clash/found', parts: [ancestor, id], reason })),
    ]
    this.joined.push({ ...tried, judged })
    if (judged.verdict === 'kept') return joining
    this.atTheEnd.push(...joining)
    return [verdict, { type: 'candidate/adopted', candidate: id, isLarge: false }]
  }

  private needsOf({ entries, ancestors }: Tried): string[] {
    const changed = this.joined.filter((it) => it.entries.some((entry) => entries.includes(entry)))
    return inOrder([...changed.map(({ id }) => id), ...ancestors])
  }

  /** The gate's pairs are evidence, and so are a small suite's repeats. A pinned task's followed a loss. */
  private pairOf({ stage, against, rollout }: Json, tried: Tried): Json[] {
    const { id, task, trial, outcome } = Object(rollout)
    const isBlind =
      stage === 'gate' || (stage === 'repeat' && !Object(this.plan.pinned).includes(task))
    if (!isBlind || !against || outcome === 'error') return []
    const sides = [this.provisional, inOrder([...this.provisional, ...withAncestors(tried)])]
    const draw = { task, trial: Math.max(trial, LAST_OTHER_TRIAL), sides, reach: 1 }
    return [
      { type: 'pairs/drawn', pairs: [draw] },
      { type: 'pairs/finished', runs: [[against, id]] },
    ]
  }

  /** A test of the seed alone could confirm nothing, and so was no look. */
  private opening(): Json[] {
    if (this.isTestOpen || this.joined.length === 0) return []
    this.isTestOpen = true
    const { tasks, trials } = Object(this.plan)
    const look = { number: 1, alpha: ALPHA, tasks: tasks?.test?.length, trials }
    return [{ type: 'test/opened', look }]
  }
}

const withAncestors = ({ ancestors, id }: Tried): string[] => [...ancestors, id]

const inOrder = (ids: string[]): string[] =>
  [...new Set(ids)].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))

const scoring = (test: unknown): Json[] =>
  test ? [{ type: 'test/scored', test: { ...test, atLeast: Object(test).interval?.[0] } }] : []

/** The gate counted wins and losses, and only the screen measured tokens. */
function effectOf({ units, wins, losses }: Json, tokens = 0): Json {
  const pairs = Number(units)
  const gain = (Number(wins) - Number(losses)) / pairs
  const error = Z * Math.sqrt((Number(wins) + Number(losses) + 1) / pairs ** 2 - gain ** 2 / pairs)
  const interval = [Math.max(-1, gain - error), Math.min(1, gain + error)]
  return { gain, interval, tokens, tokensInterval: [tokens, tokens], pairs, wins, losses }
}
