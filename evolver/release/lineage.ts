/**
 * A campaign's presets as a git repository. `main` has the seed and a commit for each kept mutation,
 * and `refs/provisional/` and `refs/rejected/` one for each other candidate. The journal says where `main` is.
 */
import { mkdirSync, readdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Context, Effect } from 'effect'
import { simpleGit } from 'simple-git'
import { PRESET_FILE, savePreset } from '../../runtime/presets/files.ts'
import { fingerprint, type Preset } from '../../runtime/presets/preset.ts'
import { withoutSettings } from '../../tasks/git.ts'
import { Unavailable } from '../../trajectories/base/unavailable.ts'
import type { CampaignPlan } from '../../trajectories/journal/plans.ts'
import { lineagePath } from '../../trajectories/store/home.ts'

interface Commit {
  preset: Preset
  message: string
  /** The seed, unless given. */
  parent?: string
  /** Its name under `refs/`, if it does not join `main`. */
  aside?: string
}

export class Lineage extends Context.Tag('Lineage')<
  Lineage,
  {
    /** Gives the commit's hash. */
    commit(commit: Commit): Effect.Effect<string, Unavailable>
    /** Writes a challenger's files, where `challengerOf` says. */
    handOver(challenger: Preset): Effect.Effect<void>
  }
>() {}

const MAIN = 'refs/heads/main'
/** It is one argument of a command. The journal holds a rationale of any length. */
const MAX_MESSAGE = 20_000
const SEED = 'refs/tags/seed'

/** The name and the file of the champion. */
export const championOf = (
  home: string,
  { id, preset }: CampaignPlan,
): { name: string; path: string } => ({
  name: `${preset.name}-evolved`,
  path: join(lineagePath(home, id), PRESET_FILE),
})

/** Each challenger has a folder of its own, so a later night overwrites none. */
export const challengerOf = (
  home: string,
  { id, preset: seed }: CampaignPlan,
  challenger: Preset,
): { name: string; path: string } => ({
  name: `${seed.name}-challenger`,
  path: join(home, 'presets', `${id}-${fingerprint(challenger)}`, PRESET_FILE),
})

/** The caller holds the campaign's journal. `head` is the champion's commit, unless that is the seed. */
export const openLineage = (
  home: string,
  plan: CampaignPlan,
  head?: string,
): Effect.Effect<Lineage['Type'], Unavailable> => withGit(() => open(home, plan, head))

async function open(home: string, plan: CampaignPlan, head?: string): Promise<Lineage['Type']> {
  const folder = lineagePath(home, plan.id)
  const { name } = championOf(home, plan)
  mkdirSync(join(folder, '.git'), { recursive: true })
  const env = withoutSettings()
  const git = simpleGit({
    baseDir: folder,
    trimmed: true,
    allowEnvironment: Object.keys(env),
    config: ['user.name=Theseus', 'user.email=theseus@localhost'],
  }).env(env)
  let main = head ?? SEED

  async function write(preset: Preset, message: string, ref: string, parents: string[]) {
    rmSync(join(folder, 'plugins'), { recursive: true, force: true })
    savePreset({ ...preset, name }, folder)
    await git.add('--all')
    const tree = await git.raw('write-tree')
    const commit = await git.raw(
      'commit-tree',
      tree,
      ...parents,
      '-m',
      message.replaceAll('\0', '').slice(0, MAX_MESSAGE),
    )
    await git.raw('update-ref', ref, commit)
    return commit
  }

  /** The folder is about to be rewritten, so what anyone has changed or committed there gets a ref. */
  async function keepEdits(): Promise<void> {
    await git.add(['--all', '--force'])
    const tree = await git.raw('write-tree')
    const [now, known, knownTree] = (await git.revparse(['HEAD', main, `${main}^{tree}`])).split(
      '\n',
    )
    if (now === known && tree === knownTree) return
    const commit = await git.raw('commit-tree', tree, '-p', 'HEAD', '-m', 'Found in the folder')
    await git.raw('update-ref', `refs/edited/${commit.slice(0, 12)}`, commit)
    await git.reset(['--hard', main])
  }

  removeLocks(join(folder, '.git'))
  await git.init(['--initial-branch=main'])
  if (!(await git.raw('for-each-ref', SEED)))
    await write(plan.preset, `Seed: ${plan.preset.name}`, SEED, [])
  else if (await git.raw('for-each-ref', MAIN)) await keepEdits()
  await git.reset(['--hard', main])

  const oneAtATime = Effect.unsafeMakeSemaphore(1).withPermits(1)
  const commit: Lineage['Type']['commit'] = ({ preset, message, parent = SEED, aside }) =>
    withGit(async () => {
      const ref = aside ? `refs/${aside}` : MAIN
      await keepEdits()
      const hash = await write(preset, message, ref, ['-p', parent])
      if (!aside) main = hash
      await git.reset(['--hard', main])
      return hash
    }).pipe(Effect.uninterruptible, oneAtATime)
  const handOver: Lineage['Type']['handOver'] = (preset) =>
    Effect.sync(() => {
      const { name, path } = challengerOf(home, plan, preset)
      savePreset({ ...preset, name }, dirname(path))
    })
  return { commit, handOver }
}

/** A git that was killed leaves them. */
function removeLocks(repository: string): void {
  for (const path of readdirSync(repository, { recursive: true, encoding: 'utf8' }))
    if (path.endsWith('.lock')) rmSync(join(repository, path), { force: true })
}

export const checkGit: Effect.Effect<string, Unavailable> = withGit(
  () => simpleGit().raw('--version'),
  'Install it, for example with `sudo apt-get install git`.',
)

function withGit<A>(
  work: () => Promise<A>,
  advice = 'Mend that, and try again.',
): Effect.Effect<A, Unavailable> {
  return Effect.tryPromise({
    try: work,
    catch: (error) =>
      new Unavailable({
        message: `git failed: ${(error as Error).message.split('\n')[0]}\nA campaign needs git 2.28 or later. ${advice}`,
      }),
  })
}
