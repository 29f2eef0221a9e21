/**
 * Campaigns of version 1 put one candidate at a time to a gate. This gives their lines the events
 * of today's search. Lines that a later Theseus has added to such a journal pass unchanged.
 */
import type { Line } from '../base/jsonl.ts'

type Json = Record<string, unknown>

interface Tried {
  entries: string[]
  ancestors: string[]
  preset?: unknown
  tokens?: number
}

/** Version 1 confirmed a gain by a two-sided 95% interval. */
const [ALPHA, Z] = [0.025, 1.96]

export function* withoutGate(lines: Iterable<Line>): Generator<Line> {
  let campaign: GatedCampaign | undefined
  for (const line of lines) {
    const { type, version, plan, time } = line.json
    if (type === 'campaign/planned' && version === 1) campaign = new GatedCampaign(Object(plan))
    if (type === 'challenger/chosen') campaign = undefined
    if (!campaign) yield line
    else for (const json of campaign.events(line.json)) yield { ...line, json: { ...json, time } }
  }
}

class GatedCampaign {
  private readonly tried = new Map<unknown, Tried>()
  /** The verdicts that changed the incumbent. */
  private readonly joined: Json[] = []

  constructor(private readonly plan: Json) {}

  events(json: Json): Json[] {
    const tried = this.tried.get(json.candidate) ?? { entries: [], ancestors: [] }
    switch (json.type) {
      case 'rollout/finished':
        return [json.stage === 'gate' ? { ...json, stage: 'weigh' } : json]
      case 'incumbent/diagnosed': {
        const preset = this.tried.get(this.joined.at(-1)?.id)?.preset ?? this.plan.preset
        return [{ parts: this.provisional.map(({ id }) => id), preset, ...json }]
      }
      case 'candidate/proposed': {
        const parent = this.tried.get(json.parent)
        this.tried.set(json.candidate, {
          entries: Object.keys(Object(Object(json.mutation).plugins)),
          ancestors: parent ? [...parent.ancestors, `${json.parent}`] : [],
        })
        return [json]
      }
      case 'candidate/checked':
        tried.preset = json.preset
        return [{ needs: this.needsOf(tried), ...json }]
      case 'candidate/screened':
        tried.tokens = Object(json.screening).tokens
        return [json]
      case 'gate/weighed':
        return [
          { type: 'effects/estimated', effects: { [`${json.candidate}`]: effectOf(json, tried) } },
        ]
      case 'candidate/judged': {
        const judged: Json = Object(json.candidate)
        if (judged.verdict === 'kept' || judged.verdict === 'provisional') this.joined.push(judged)
        return [judged.verdict === 'kept' ? this.joining(judged) : json]
      }
      case 'search/ended':
        return [json.ending === 'gate-entries' ? { ...json, ending: 'candidates' } : json]
      case 'campaign/finished':
        return [...this.provisional.map((it) => this.joining(it)), ...this.tested(json.test), json]
      default:
        return [json]
    }
  }

  /** A small suite's champion took these in at its end. Until then, they can still be weighed. */
  private get provisional(): Json[] {
    return this.joined.filter(({ verdict }) => verdict === 'provisional')
  }

  private joining(candidate: Json): Json {
    return { type: 'candidate/judged', candidate, champion: this.tried.get(candidate.id)?.preset }
  }

  private needsOf({ entries, ancestors }: Tried): unknown[] {
    const overlaps = (id: unknown): boolean =>
      !!this.tried.get(id)?.entries.some((entry) => entries.includes(entry))
    return [...this.joined.map(({ id }) => id).filter(overlaps), ...ancestors]
  }

  /** A test of the seed alone could confirm nothing, and so was no look. */
  private tested(json: unknown): Json[] {
    if (!json) return []
    const { planned: tasks, trials, interval } = Object(json)
    const look = { type: 'test/opened', look: { number: 1, alpha: ALPHA, tasks, trials } }
    const scored = { type: 'test/scored', test: { ...json, atLeast: interval?.[0] } }
    return this.joined.length > 0 ? [look, scored] : [scored]
  }
}

/** The gate counted wins and losses, and only the screen measured tokens. */
function effectOf({ units, wins, losses }: Json, { tokens = 0 }: Tried): Json {
  const pairs = Number(units)
  const gain = (Number(wins) - Number(losses)) / pairs
  const error = Z * Math.sqrt((Number(wins) + Number(losses) + 1) / pairs ** 2 - gain ** 2 / pairs)
  const interval = [Math.max(-1, gain - error), Math.min(1, gain + error)]
  return { gain, interval, tokens, tokensInterval: [tokens, tokens], pairs, wins, losses }
}
