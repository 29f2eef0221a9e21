import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { folderWith } from '../../scripts/fixtures/command.fixture.ts'
import { archiveOf } from '../../scripts/fixtures/releases/releases.fixture.ts'
import { packageFile } from '../base/package-files.ts'
import { journalIds, journalPath } from '../store/home.ts'
import {
  campaignPlanned,
  effectOf,
  evalPlanned,
  rolloutFinished,
  runResult,
} from './events.fixture.ts'
import { JournalEvent } from './events.ts'
import { journalWriter, readJournal } from './journal.ts'
import { readSummary } from './summary.ts'

const ID = 'eval-1'
const TIME = '2026-01-01T00:00:00.000Z'

/** Of a journal with these events, or lines of text. */
function read(lines) {
  const home = folderWith()
  const text = (line) => (line.type ? JSON.stringify({ time: TIME, ...line }) : line)
  mkdirSync(join(home, 'journals'))
  writeFileSync(journalPath(home, ID), lines.map((line) => `${text(line)}\n`).join(''))
  const journal = readJournal(home, ID)
  return { home, journal, damaged: () => journal.damaged.map(({ number }) => number) }
}

const linesIn = (path) => readFileSync(path, 'utf8').trim().split('\n').map(JSON.parse)

function storedJournals() {
  const folder = folderWith()
  execFileSync('tar', ['-xzf', archiveOf('86d17ec'), '-C', folder])
  const home = join(folder, '.theseus')
  const { files } = JSON.parse(gunzipSync(readFileSync(packageFile('examples/recording.json.gz'))))
  return [
    ...journalIds(home).map((id) => linesIn(journalPath(home, id))),
    ...Object.keys(files).flatMap((path) => (path.startsWith('journals/') ? [files[path]] : [])),
  ]
}

test("the release's journals and the example's are sound, and each of their runs is read whole", () => {
  const runsIn = (events) =>
    events.flatMap(({ rollout, run }) => rollout ?? (run?.usage ? run : []))
  const journals = storedJournals()
  expect(journals.length).toBeGreaterThan(5)
  for (const lines of journals) {
    const expected = runsIn(lines).map((run) => ({
      replayedTokens: run.usage.inputTokens + run.usage.outputTokens - run.billedTokens,
      ...run,
    }))
    const { journal } = read(lines)
    expect(runsIn([...journal])).toEqual(expected)
    expect(journal.damage).toBeUndefined()
  }
})

test.each([
  ['candidate/judged', 'campaign/finished', /^the verdict on c\d is missing from line (\d+) on$/],
  ['candidate/proposed', 'campaign/finished', /^the proposal of c\d is missing before line (\d+)$/],
  ['candidate/checked', '"kept"', /^the preset of c\d is missing from line (\d+) on$/],
])('a campaign without its %s is damaged, and sound before the named line', (lost, held, told) => {
  const lines = storedJournals().find((lines) => JSON.stringify(lines).includes(held))
  const index = lines.findLastIndex(({ type }) => type === lost)
  const { home } = read(lines.toSpliced(index, 1))
  const [, named] = readSummary(home, ID).damage.match(told)
  expect(Number(named)).toBeLessThanOrEqual(index + 1)
})

function night(plan) {
  const preset = { name: 'p', plugins: {} }
  const challenger = { parts: ['c1'], estimate: effectOf(0, 1), preset, claim: 'gain', chance: 1 }
  const score = { passed: 0, failed: 1, errors: 0, passRate: 0, meanReward: 0 }
  const side = { ...score, interval: [0, 1], rewardInterval: [0, 1] }
  const test = { tasks: 1, planned: 1, trials: 1, seed: side, champion: side, difference: 0 }
  const runs = ['a', 'b'].map((run) => `${run} after ${plan[0].type}`)
  return [
    ...plan,
    { type: 'pairs/drawn', pairs: [{ task: 't', trial: 6, sides: [['c1'], []], reach: 1 }] },
    ...runs.map((run) => rolloutFinished(run)),
    { type: 'pairs/finished', runs: [runs] },
    { type: 'search/ended', ending: 'budget' },
    { type: 'challenger/chosen', challenger },
    { type: 'test/opened', look: { number: 1, alpha: 0.03, tasks: 1, trials: 1 } },
    {
      type: 'test/scored',
      test: { ...test, interval: [-1, 1], atLeast: -1, confirmed: false, tokens: 0, control: null },
    },
    {
      type: 'candidate/judged',
      candidate: { id: 'c1', title: '', verdict: 'provisional', reason: '' },
    },
    { type: 'campaign/finished' },
  ]
}

test('two nights are damaged without any one line but the last, and sound before the named line', () => {
  const lines = [
    ...night([
      campaignPlanned(ID),
      { type: 'candidate/proposed', candidate: 'c1' },
      { type: 'candidate/checked', candidate: 'c1', preset: { name: 'p', plugins: {} }, needs: [] },
    ]),
    ...night([{ ...campaignPlanned(ID), type: 'campaign/continued' }]),
  ]
  const damageIn = (lines) => readSummary(read(lines).home, ID).damage
  expect(damageIn(lines)).toBeUndefined()
  for (let index = 1; index < lines.length - 1; index++) {
    const left = lines.toSpliced(index, 1)
    const [, named] = /line (\d+)/.exec(damageIn(left)) ?? []
    expect(named, lines[index].type).toBeDefined()
    expect(damageIn(left.slice(0, named - 1))).toBeUndefined()
  }
})

test('a line of any type that lacks what the type needs is damage, and an unknown type is none', () => {
  const types = JournalEvent.options.map(({ shape }) => shape.type.value)
  const { journal, damaged } = read([...types, 'later/added'].map((type) => ({ type })))
  const sound = [...journal].map(({ type }) => type)
  expect(sound).toEqual(['eval/finished', 'proposer/exhausted', 'campaign/finished'])
  expect(damaged().map((number) => types[number - 1])).toEqual(
    types.filter((type) => !sound.includes(type)),
  )
})

test('only what the schema declares is written, and nothing that could not be read again', () => {
  const home = folderWith()
  const write = journalWriter(home, ID)
  write(rolloutFinished('a', { scratch: 'in memory only' }))
  expect(() => write(rolloutFinished('b', { reward: Number.NaN }))).toThrow('reward')
  expect(linesIn(journalPath(home, ID))).toEqual([
    { ...rolloutFinished('a'), time: expect.any(String) },
  ])
})

test('a torn line that version 1 left is damage only where no process took the journal up after it', () => {
  const torn = '{"type":"rollout/fini'
  const vetted = { type: 'tasks/vetted', refused: [] }
  const { journal, damaged } = read([
    evalPlanned(ID),
    torn,
    vetted,
    torn,
    rolloutFinished('a'),
    torn,
  ])
  expect([...journal]).toHaveLength(3)
  expect(damaged()).toEqual([4, 6])
})

test("a rollout or a proposer's run from before `replayedTokens` has them worked out", () => {
  const old = { replayedTokens: undefined, billedTokens: 1000 }
  const { journal } = read([
    rolloutFinished('old', old),
    { type: 'candidate/proposed', candidate: 'c1', run: { ...runResult('creator'), ...old } },
    rolloutFinished('new', { ...old, replayedTokens: 7 }),
  ])
  expect([...journal].map(({ rollout, run }) => (rollout ?? run).replayedTokens)).toEqual([
    100, 100, 7,
  ])
})

test("a later version's journal is refused as such, whatever its plan looks like", () => {
  const { home, journal } = read([{ ...campaignPlanned(ID), version: 3, plan: {} }])
  expect(() => [...journal]).toThrow('eval-1 was written by a later Theseus')
  expect(readSummary(home, ID).damage).toBe('it was written by a later Theseus')
})
