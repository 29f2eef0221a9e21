import { expect, test } from 'vitest'
import { folderWith } from '../../scripts/fixtures/command.fixture.ts'
import { effectOf, runResult } from '../../trajectories/journal/events.fixture.ts'
import {
  called,
  exported,
  journal,
  result,
  said,
  trained,
  user,
  writeRun,
} from './episodes.fixture.ts'

const CREATOR = { plugins: { creator: { use: 'creator-tools' } } }
const kind = 'creator'

const writes = (source) => [called('write_plugin', { id: 'mine', source }), result('Changed.')]
const checks = (name, isError) => [called(name, {}), result('Checked.', { isError })]
const sourceOf = ([{ tool_calls }]) => tool_calls[0].function.arguments.source
const compared = ({ rows, data }) =>
  data.map(({ chosen, rejected }, n) => [sourceOf(chosen), rows[n].about.rule, sourceOf(rejected)])

const mutationOf = (title) => ({
  ...{ title, rationale: '', prediction: '', evidence: [] },
  ...{ plugins: { mine: {} }, files: { 'mine.ts': title } },
})

const diagnosed = (failed) => ({
  ...{ type: 'incumbent/diagnosed', parts: [], preset: { name: 'p', plugins: {} } },
  diagnosis: { observed: failed, passed: 0, failed, groups: [] },
})

const lostScreen = (losses) => ({
  ...{ wins: 0, losses, units: 5, gain: 0, tokens: 0, fired: losses, regressions: [] },
  prediction: { cited: { failures: 0, mended: 0 }, others: { failures: 0, mended: 0 } },
})

const HELPFUL = { verdict: 'kept', effect: effectOf(0.2, 0.05) }
const HARMFUL = { verdict: 'reverted', effect: effectOf(-0.2, 0.05) }

/** The evidence of each candidate tells of those before it. */
function campaign(fates, { task, work } = {}) {
  const home = folderWith()
  const { append, rollout } = journal(home, 'campaign-1')
  writeRun(home, 'observed', [user('Go.'), said('No.')], { task })
  rollout('observed', { outcome: 'failed' })
  append(diagnosed(1))
  for (const [n, { verdict, effect, screening, review, before = [] }] of fates.entries()) {
    const id = `c${n + 1}`
    const about = (type, more) => append({ type: `candidate/${type}`, candidate: id, ...more })
    const read = [user('Improve.'), called('bash', {}), result(`${n} tried so far`)]
    writeRun(home, id, work?.[n] ?? [...read, ...writes(id), said('Proposed.')], CREATOR)
    before.forEach(append)
    about('proposed', { run: runResult(id), mutation: mutationOf(id) })
    if (screening) about('screened', { screening })
    if (review) about('reviewed', review)
    if (effect) append({ type: 'effects/estimated', effects: { [id]: effect } })
    if (verdict) about('judged', { candidate: { id, title: id, verdict, reason: 'So.' } })
  }
  return home
}

const withTokens = (gain, error, tokensInterval) => effectOf(gain, error, { tokensInterval })
const REJECTED = { question: 'keep', approved: false, comment: 'Too clever.' }

test.each([
  ['a clear gain', true, HELPFUL],
  ['a clear gain with no verdict yet', true, { effect: HELPFUL.effect }],
  ['a clear gain that made way for a better', true, { ...HELPFUL, verdict: 'reverted' }],
  ['a clear saving', true, { effect: withTokens(0, 0.03, [-0.4, -0.2]) }],
  ['a saving that may do harm', undefined, { effect: withTokens(0, 0.08, [-0.4, -0.2]) }],
  ['a gain that may not pay for its tokens', undefined, { effect: withTokens(0.05, 0.04, [0, 1]) }],
  [
    'a kept part with no clear effect',
    undefined,
    { verdict: 'kept', effect: effectOf(0.03, 0.04) },
  ],
  ['one that never fired', undefined, { verdict: 'reverted', screening: lostScreen(0) }],
  ['a clear loss', false, HARMFUL],
  ['many tokens for nothing', false, { effect: withTokens(0, 0.02, [1, 2]) }],
  ['one that lost its whole screen', false, { verdict: 'reverted', screening: lostScreen(5) }],
  ['an invalid one', false, { verdict: 'invalid' }],
  ['a gain that a person rejected', false, { ...HELPFUL, verdict: 'reverted', review: REJECTED }],
])('%s has the label %s', (_, label, fate) => {
  const home = campaign([fate])
  const { data, excluded } = exported(home, 'trl-kto', { kind })
  expect([data.at(-1)?.label, excluded]).toEqual([label, label === undefined ? ['undecided'] : []])
  expect(exported(home, 'trl-sft', { kind }).rows).toHaveLength(label ? 1 : 0)
})

test('only clear differences make pairs, under the earlier prompt, and the row says so', () => {
  const near = { verdict: 'reverted', effect: effectOf(0.08, 0.1) }
  const home = campaign([HARMFUL, near, { verdict: 'invalid' }, HELPFUL, HELPFUL, HELPFUL])
  const pairs = exported(home, 'trl-dpo', { kind })
  expect(compared(pairs)).toEqual([
    ['c4', 'better over worse', 'c1'],
    ['c5', 'helpful over broken', 'c3'],
  ])
  expect(pairs.data.map(({ prompt }) => prompt.at(-1).content)).toEqual([
    '0 tried so far',
    '2 tried so far',
  ])
  expect(pairs.rows[0]).toMatchObject({
    caveats: ['moved'],
    about: {
      chosen: { sawPrompt: false, episode: { finding: 'helpful', effect: HELPFUL.effect } },
      rejected: { sawPrompt: true },
    },
  })
  expect(pairs.excluded).toEqual(['unpaired', 'unpaired'])
})

test('proposals are compared on one diagnosis and one champion only', () => {
  const pairs = (...before) =>
    exported(campaign([HARMFUL, { ...HELPFUL, before }]), 'trl-dpo', { kind }).rows
  const preset = { name: 'p', plugins: { other: { use: 'other' } } }
  expect(pairs()).toHaveLength(1)
  expect(pairs(diagnosed(2))).toEqual([])
  expect(pairs({ type: 'champion/reverted', candidate: 'c1', preset, commit: '' })).toEqual([])
})

test('each alternative of one run has its own label, and one from the library has no episode', () => {
  const home = folderWith()
  const { append } = journal(home, 'campaign-1')
  const fates = { Look: effectOf(-0.2, 0.1), Test: effectOf(0.2, 0.1), Think: effectOf(0, 0.1) }
  const texts = Object.keys(fates)
  const answers = [{ mistake: 'Haste.' }, ...texts.map((text) => ({ text: `${text} ` }))]
  const [reflection, bad, good] = answers.map((answer) => JSON.stringify(answer))
  const work = answers.flatMap((answer) => [user('Well?'), said(JSON.stringify(answer))])
  writeRun(home, 'run', work, { plugins: { loop: { use: 'rewrite-text' } } })
  for (const [n, text] of [...texts, 'Stored'].entries()) {
    const plugins = { prompt: { config: { text: `Work.\n${text}` } } }
    append({
      ...{ type: 'candidate/proposed', candidate: text, source: n < 3 ? 'rewriter' : 'library' },
      ...{
        mutation: { ...mutationOf(text), plugins },
        run: n === 0 ? runResult('run') : undefined,
      },
    })
  }
  append({ type: 'effects/estimated', effects: fates })

  const { data, excluded } = exported(home, 'trl-kto', { kind })
  expect(data.map(({ completion, label }) => [completion[0].content, label])).toEqual([
    [reflection, true],
    [good, true],
    [bad, false],
  ])
  expect(excluded).toEqual(['noModel', 'undecided'])
  expect(exported(home, 'trl-sft', { kind }).data.flatMap(trained)).toEqual([reflection, good])
  expect(exported(home, 'trl-dpo', { kind }).rows).toEqual([])
})

test('a choice is never preferred under a prompt that did not offer it', () => {
  const chose = (change, ...others) => [
    user(
      `Use this JSON Schema: ${JSON.stringify({ properties: { change: { enum: [change, ...others] } } })}`,
    ),
    said(JSON.stringify({ change })),
  ]
  const pairs = (...work) =>
    exported(campaign([HARMFUL, HELPFUL], { work }), 'trl-dpo', { kind }).rows
  expect(pairs(chose('a', 'b'), chose('b', 'c'))).toHaveLength(1)
  expect(pairs(chose('a', 'b'), chose('c', 'b'))).toHaveLength(0)
})

test('an episode whose evidence came of a canary-marked task is left out', () => {
  const home = campaign([HELPFUL], { task: { id: 't', split: 'dev', trial: 1, canary: true } })
  expect(exported(home, 'atif', { kind })).toMatchObject({ rows: [], excluded: ['canary'] })
})

test("outside a campaign a person's review is the verdict, and a policy's is none", () => {
  const home = folderWith()
  const review = (by, allowed, comment) => [
    { type: 'approval/decided', needs: { adopt: true }, action: 'diff', allowed, comment, by },
    { type: 'draft/reviewed', plugins: { mine: {} }, allowed, comment },
  ]
  const work = [
    user('Make a tool.'),
    ...[...writes('untyped'), ...checks('check_types', true)],
    ...[...writes('noisy'), ...checks('check_types'), ...checks('adopt_draft', true)],
    ...[...writes('quiet'), ...checks('adopt_draft'), said('Adopted.')],
  ]
  const events = [...review('person', false, 'Too noisy.'), ...review('person', true)]
  writeRun(home, 'reviewed', work, { ...CREATOR, events })
  writeRun(home, 'waved', work, { ...CREATOR, events: review('policy', true) })

  const { rows, data, excluded } = exported(home, 'trl-sft', { kind })
  expect(excluded).toEqual(['unverified'])
  expect(rows[0].about.episode).toMatchObject({
    verdict: 'adopted',
    feedback: JSON.parse(JSON.stringify(events)),
  })
  const drafts = data[0].messages.filter((message) => message.tool_calls && sourceOf([message]))
  expect(drafts.map(({ weight }) => weight)).toEqual([0, 0, 1])
  // What a person declined is preferred to nothing.
  expect(compared(exported(home, 'trl-dpo', { kind }))).toEqual([
    ['quiet', 'mended over broken', 'noisy'],
  ])
  expect(exported(home, 'trl-sft', { unverified: true }).rows).toEqual([])
})
