/** The episodes that evals and campaigns have on record. */
import { hasCanary } from '../../trajectories/base/canary.ts'
import { digest } from '../../trajectories/base/random.ts'
import type { Mutation } from '../../trajectories/journal/plans.ts'
import type { JournalSummary } from '../../trajectories/journal/summary.ts'
import { readHeader } from '../../trajectories/log/recorded-run.ts'
import { trajectoryPath } from '../../trajectories/store/home.ts'
import { priceOfTokens } from '../search/outlook.ts'
import { CampaignRecord } from '../state/record.ts'
import { type Episode, type Exclusion, withoutFolder } from './episode.ts'
import { findingOf, worthOf } from './findings.ts'

export function isCanaryRun(home: string, run: string): boolean {
  const header = readHeader(trajectoryPath(home, run))
  return Boolean(header && (header.task?.canary || hasCanary(header.request)))
}

const sourceOf = ({ id, plan }: JournalSummary): Pick<Episode, 'journal' | 'suite'> => ({
  journal: id,
  suite: plan && withoutFolder(plan.suite.name),
})

export const rolloutsIn = (summary: JournalSummary): Episode[] =>
  summary.rollouts.map((rollout) => {
    const { id, preset, task, taskHash, unit, split, trial, outcome, reward, tampered } = rollout
    return {
      ...sourceOf(summary),
      run: id,
      unit,
      contest: `${task} ${taskHash}`,
      verdict: outcome,
      verified: true,
      isHeldOut: split !== 'dev',
      barred: firstOf({
        sealed: summary.isOpen && split === 'test',
        tampered,
        error: outcome === 'error',
      }),
      facts: { preset, task, taskHash, split, trial, reward },
    }
  })

export function proposalsIn(summary: JournalSummary, home: string): Episode[] {
  const { plan } = summary
  if (!plan || !('proposer' in plan)) return []
  const standard = { margin: plan.margin, price: priceOfTokens(new CampaignRecord(plan)) }
  // Evidence quotes the runs on dev in excerpts, which may stop short of the canary string.
  const marked = summary.rollouts.findIndex(
    ({ id, split }) => split === 'dev' && isCanaryRun(home, id),
  )
  return summary.candidates.map((proposed) => {
    const { id: candidate, run, incumbent, diagnosis, mutation, rolloutsBefore } = proposed
    const { night, source, needs, reviews, effect, against, ruling } = proposed
    const { verdict, reason, diff } = ruling ?? {}
    const evidence = digest(diagnosis).slice(0, 12)
    const text = source === 'rewriter' && mutation ? textIn(mutation) : undefined
    return {
      ...sourceOf(summary),
      run: run?.id ?? `${summary.id} ${candidate}`,
      unit: summary.id,
      // The rewriter's alternatives answer different questions, so none has a rival.
      contest: [summary.id, incumbent, evidence, against, source, text && candidate].join(' '),
      text,
      verdict,
      finding: findingOf(proposed, standard),
      worth: effect && worthOf(effect, standard),
      verified: !!(ruling ?? effect),
      patch: mutation && digest(mutation.plugins, mutation.files),
      barred: firstOf({
        noModel: !run,
        canary: marked >= 0 && marked < rolloutsBefore,
        error: run?.status === 'error' || run?.status === 'interrupted',
      }),
      facts: {
        ...{ candidate, night, source, incumbent, needs, evidence, diagnosis },
        ...{ mutation, reviews, effect, against, reason, diff },
      },
    }
  })
}

const textIn = ({ plugins }: Mutation): string =>
  Object.values(plugins)
    .flatMap((change) => (change ? Object.values(change.config ?? {}) : []))
    .join('')

const firstOf = (reasons: Partial<Record<Exclusion, unknown>>): Exclusion | undefined =>
  (Object.keys(reasons) as Exclusion[]).find((reason) => reasons[reason])
