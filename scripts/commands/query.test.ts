import { readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { finishedRun, rowsOf } from '../../trajectories/sql/home.fixture.ts'
import {
  calls,
  folderWith,
  jsonl,
  modelServer,
  says,
  stored,
  theseus,
} from '../fixtures/command.fixture.ts'

const query = (cwd, ...args) => theseus(['query', ...args], { cwd })

test('the reports tell of a real campaign, also when two queries build the cache at once', async () => {
  const server = await modelServer(({ messages, response_format }) => {
    const asked = response_format?.json_schema.schema.properties
    if (asked)
      return says(
        JSON.stringify(asked.change ? { change: asked.change.enum[0] } : { rationale: 'It fits.' }),
      )
    return messages.length > 2 ? says('Done.') : calls('bash', { command: 'true' })
  })
  const tasks = ['dev', 'gate', 'test'].map((id) => ({
    id,
    split: id,
    instruction: `Go, ${id}.`,
    verify: 'false',
  }))
  const cwd = folderWith({
    'tasks.jsonl': jsonl(tasks),
    'theseus.yaml': 'prices: prices.yaml',
    'prices.yaml': 'scripted: { input: 1000, output: 1000 }',
  })
  const args = 'evolve --suite tasks.jsonl --candidates 1 --creator chooser --json'
  const campaign = (await theseus(args.split(' '), { cwd, env: server.env })).json

  const [spend, verdicts] = await Promise.all(
    ['spend', 'Verdicts'].map((name) => query(cwd, name, '--json')),
  )
  expect(spend.json.rows.reduce((sum, { usd }) => sum + usd, 0)).toBeCloseTo(campaign.spend.usd)
  const [{ id, title, verdict, reason }] = campaign.candidates
  expect(verdicts.json).toMatchObject({
    rows: [{ journal: campaign.id, candidate: id, title, verdict, reason }],
    warnings: [],
  })
  const home = join(cwd, '.theseus')
  expect((await rowsOf(home, 'tools'))[0][0]).toBe('bash')
  expect((await rowsOf(home, 'hardest-tasks')).map((row) => [row[1], row[4]])).toEqual([['dev', 0]])
})

test('a file gets every row in each format, and a table is cut with a note', async () => {
  const cwd = folderWith()
  const sql =
    "SELECT -range AS n, '=1' || chr(10) || '+1' AS text, [range] AS list FROM range(5000)"
  const outs = ['a.CSV', 'a.json', 'a.parquet'].map((name) => query(cwd, sql, '--out', name))
  const [table, ...saved] = await Promise.all([query(cwd, sql), ...outs])
  for (const { stdout } of saved) expect(stdout).toContain('Wrote 5,000 rows')
  const read = (name) => readFileSync(join(cwd, name), 'utf8')
  expect(read('a.CSV')).toMatch(/^n,text,list\n0,.*\n-4999,"'=1\n\+1",\[4999\]\n$/s)
  expect(JSON.parse(read('a.json'))[4999]).toEqual({ n: -4999, text: '=1\n+1', list: [4999] })
  expect(await rowsOf(cwd, `SELECT min(n) FROM '${cwd}/a.parquet'`)).toEqual([[-4999]])
  expect(table.stdout).toMatch(/│ -99 .*\n└.*\nLeft out: all rows after the first 100/)
  expect(readdirSync(cwd)).toEqual(['a.CSV', 'a.json', 'a.parquet'])
})

test('bad input is named, and costs neither a record nor an earlier result', async () => {
  const cwd = folderWith({ 'old.csv': 'old' })
  finishedRun(join(cwd, '.theseus'), 'a')
  symlinkSync(stored(cwd, 'runs')[0], join(cwd, 'link.csv'))
  const results = await Promise.all([
    query(cwd, 'spent'),
    query(cwd, 'SELECT colour FROM runs', '--out', 'old.csv', '--force'),
    query(cwd, 'spend', '--out', 'link.csv', '--force'),
  ])
  expect(results).toMatchObject(
    [/no report "spent".*spend/, /"colour" not found/, /among the home's records/].map((words) => ({
      status: 2,
      stderr: expect.stringMatching(words),
    })),
  )
  expect(readFileSync(join(cwd, 'old.csv'), 'utf8')).toBe('old')
})

test('with no argument it lists the views, their columns and the reports', async () => {
  const { stdout } = await query(folderWith())
  expect(stdout).toMatch(/tool_calls: A row per.*is_error +│ BOOLEAN.*hardest-tasks/s)
})
