import { mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { folderWith, theseus } from '../fixtures/command.fixture.ts'

test('the cache is shown by kind, and a prune spares models, recent use and what a process may be using', async () => {
  const home = folderWith({
    'theseus/environments/old/app/a': 'a'.repeat(2 ** 20),
    'theseus/environments/new/app/a': '',
    'theseus/models/m.gguf': '',
  })
  const at = (path) => `${home}/theseus/${path}`
  const env = { XDG_CACHE_HOME: home, THESEUS_SANDBOX: 'bubblewrap' }
  const cache = (...args) => theseus(['cache', ...args], { cwd: folderWith(), env })
  utimesSync(at('environments/old'), 0, 0)
  expect((await cache()).stdout).toMatch(/environments +2 +2 MB\n +models +1/)

  await cache('prune', '--unused-days', '1')
  expect(readdirSync(at('environments'))).toEqual(['new'])

  mkdirSync(at('users'), { recursive: true })
  writeFileSync(at(`users/${process.pid}`), '')
  utimesSync(at(`users/${process.pid}`), 1, 1)
  expect((await cache('prune', '--json')).json).toMatchObject({
    removed: [],
    inUse: [{ name: 'new' }],
  })

  rmSync(at('users'), { recursive: true })
  await cache('prune')
  expect([readdirSync(at('environments')), readdirSync(at('models'))]).toEqual([[], ['m.gguf']])
})
