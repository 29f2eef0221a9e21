import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { folderWith, jsonl, theseus } from '../scripts/fixtures/command.fixture.ts'

const saying = (text) => `#!/bin/sh\necho ${text}\n`

test.each([
  ["the user's own, though the system has one too", 'tools/bin', 'own'],
  ['the version that a shim picks for the user', '.pyenv/bin:.pyenv/shims', 'picked'],
])('a task that needs python3 and pytest gets, of both, %s', async (_, folders, wanted) => {
  const both = (folder, text) => ({ [`${folder}/python3`]: text, [`${folder}/pytest`]: text })
  const home = folderWith({
    ...both('tools/bin', saying('own')),
    ...both('.pyenv/shims', saying('default')),
    ...both('.pyenv/versions/3/bin', saying('picked')),
    '.pyenv/bin/pyenv': saying('"$(dirname "$(dirname "$0")")/versions/$PYENV_VERSION/bin/$2"'),
  })
  execFileSync('chmod', ['-R', 'a+rx', home])
  const task = {
    id: 'a',
    instruction: 'Say which.',
    needs: ['python3', 'pytest'],
    solution: 'echo $(python3 </dev/null) $(pytest) > out',
    verify: `cat out; grep -qx "${wanted} ${wanted}" out`,
  }
  const bins = folders.split(':').map((folder) => join(home, folder))
  const { json } = await theseus(['tasks', 'check', '--suite', 't.jsonl', '--json'], {
    cwd: folderWith({ 't.jsonl': jsonl([task]) }),
    env: { PATH: [...bins, '/usr/bin', '/bin'].join(':'), PYENV_VERSION: '3' },
  })
  expect(json.problems).toEqual([])
})
