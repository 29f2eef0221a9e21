/** The learners. They see `dev` and `gate`, and each leaves a preset and a claim. */
import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { loadPreset } from '../../../runtime/presets/files.ts'
import { applyPatch, type Preset } from '../../../runtime/presets/preset.ts'
import { readMbppRow } from '../../../tasks/formats/benchmarks/mbpp.ts'
import { shuffled } from '../../../trajectories/base/random.ts'
import { findCampaign } from '../../cli/journals.ts'
import { call, flagsOf } from '../../library/call.ts'
import { evolve } from '../../library/index.ts'
import { installed, peer, THESEUS } from '../files.ts'
import { finish, piece } from './pieces.ts'
import {
  BUDGET,
  CAMPAIGN,
  CONDITIONS,
  FIXED,
  GEPA_VALIDATION,
  ownPreset,
  SEARCHES,
  SUITE,
} from './protocol.ts'

export interface Found {
  champion: Preset
  /** The gain that the learner measured on `gate`, from 0 to 1. */
  claimed: number
  tokens: number
  /** A sentence for each candidate, or for all of them. */
  verdicts: string[]
  /** Of a campaign: the tokens of running each candidate on all of its `dev` and `gate`. */
  inFull?: number
  seconds?: { wall: number; model: number }
}

export function search(name: keyof typeof SEARCHES): Promise<Found> {
  const { by, from } = SEARCHES[name]
  return piece(name, async (home) =>
    by === 'gepa' ? optimize(home, FIXED[from]) : campaign(home, FIXED[from], by),
  )
}

const COSTS = `SELECT
  (SELECT sum(seconds) FROM model_calls WHERE NOT replayed) AS seconds,
  (SELECT sum(tokens) FROM (
    SELECT avg(input_tokens + output_tokens) AS tokens
    FROM rollouts WHERE candidate IS NOT NULL GROUP BY candidate
  )) AS tokens`

async function campaign(
  home: string,
  preset: string,
  proposer: 'catalogue' | 'creator',
): Promise<Found> {
  await finish(home, (call) =>
    evolve({ ...call, ...CONDITIONS, ...CAMPAIGN, suite: SUITE, preset, proposer }),
  )
  const { plan, champion, candidates, night, spending } = findCampaign(home)
  const { rows } = await call<{ rows: [{ seconds: number; tokens: number }] }>('query', {
    home,
    ids: [COSTS],
  })
  return {
    // Its own sealed test is too small to confirm anything.
    champion: night.challenger?.preset ?? champion,
    claimed: night.challenger?.estimate.gain ?? 0,
    tokens: spending.total.tokens,
    verdicts: candidates.map(({ judged }) => `${judged?.title}. ${judged?.reason}`),
    inFull: rows[0].tokens * (plan.tasks.dev.length + plan.tasks.gate.length),
    seconds: { wall: spending.total.seconds, model: rows[0].seconds },
  }
}

function optimize(home: string, preset: string): Found {
  const rows: unknown[] = JSON.parse(readFileSync(SUITE, 'utf8'))
  const rowsOf = (split: string): unknown[] =>
    rows.filter((row) => readMbppRow(SUITE, row).split === split)
  const seed = loadPreset(preset)
  const job = {
    theseus: [process.execPath, THESEUS],
    conditions: flagsOf(CONDITIONS),
    preset,
    reflector: ownPreset('bare'),
    prompt: seed.plugins.prompt?.config?.text,
    budget: BUDGET,
    train: rowsOf('dev'),
    validation: shuffled(rowsOf('gate'), CONDITIONS.seed).slice(0, GEPA_VALIDATION),
  }
  writeFileSync(join(home, 'job.json'), JSON.stringify(job))
  execFileSync(installed('python'), [peer('gepa_mbpp.py')], { cwd: home, stdio: ['ignore', 2, 2] })

  const { prompt, ...found } = JSON.parse(readFileSync(join(home, 'found.json'), 'utf8'))
  const patch = { prompt: { config: { text: prompt } } }
  return { ...found, champion: applyPatch(seed, patch, () => '') }
}
