import { join } from 'node:path'
import { expect, test } from 'vitest'
import { folderWith, jsonl } from '../../scripts/fixtures/command.fixture.ts'
import { loadSuite } from '../../tasks/suite.ts'
import { appendTo } from '../../trajectories/base/jsonl.ts'
import {
  campaignPlanned,
  NIGHT_ENDED,
  rolloutFinished,
} from '../../trajectories/journal/events.fixture.ts'
import { journalPath } from '../../trajectories/store/home.ts'
import { exported, said, trained, user, writeRun } from './episodes.fixture.ts'

test('a campaign that put copies in two splits gives no row of a copy of a held-out task', () => {
  const requests = { alone: 'Sort.', copy: 'Add.', sealed: 'Add.' }
  const written = Object.entries(requests).map(([id, instruction]) => ({
    id,
    instruction,
    verify: 'true',
    split: 'dev',
  }))
  const home = folderWith({ 't.jsonl': jsonl(written) })
  const { tasks, ...suite } = loadSuite(join(home, 't.jsonl'))
  const append = appendTo(journalPath(home, 'campaign-1'))
  const drawn = { dev: ['alone', 'copy'], gate: [], test: ['sealed'] }
  append(campaignPlanned('campaign-1', { suite, tasks: drawn }))
  for (const { id, instruction, hash } of tasks.slice(0, 2)) {
    writeRun(home, id, [user(instruction), said(id)])
    append(rolloutFinished(id, { task: id, taskHash: hash, unit: `task ${id}` }))
  }
  const rows = (scope) => exported(home, 'trl-sft', scope).data.flatMap(trained)

  expect(rows({ heldOut: true })).toEqual(['alone'])
  NIGHT_ENDED.forEach(append)
  expect([rows(), rows({ heldOut: true })]).toEqual([['alone'], ['alone', 'copy']])

  // A further night seals the task again.
  append({ ...campaignPlanned('campaign-1', { suite, tasks: drawn }), type: 'campaign/continued' })
  expect(rows({ heldOut: true })).toEqual(['alone'])
})
