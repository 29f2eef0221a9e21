import { randomInt } from 'node:crypto'
import { chmodSync, chownSync, mkdirSync, mkdtempSync, realpathSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Effect, type Scope } from 'effect'
import type { Files, TaskServer } from '../../tasks/task.ts'
import { PACKAGE_ROOT } from '../../trajectories/base/package-files.ts'
import { fill, removeFolder } from './folders.ts'
import type { Protection } from './protection/protection.ts'
import type { Quota } from './quota.ts'
import { isRoot, type Mount, type Owner, type View } from './sandbox.ts'
import { findToolchains, gitIdentity, type Toolchains } from './toolchains.ts'

/** A folder of the machine that a sandbox sees as /app, and all else that its sandboxes share. */
export interface Workspace
  extends Pick<
    View,
    'root' | 'machine' | 'user' | 'owner' | 'hidden' | 'mounts' | 'variables' | 'alias'
  > {
  path: string
  /** The agent's /tmp, which is also its home. Without one, each sandbox gets an empty one. */
  tmp?: string
  quota?: Quota
  /** Whether it is the user's own folder. */
  isOwn?: boolean
  protection?: Protection
  mcpServers?: Record<string, TaskServer>
}

export interface ScratchWorkspace extends Workspace {
  /** Holds `app`, `tmp` and, of an image, all the rest. */
  tree: string
  /** A private folder that lasts as long as the workspace. */
  scratch: string
}

/** What a scratch workspace starts from. */
export interface Origin extends Pick<Workspace, 'variables' | 'alias' | 'quota'> {
  toolchains?: Toolchains
}

/** Pinned, so that two rollouts make the same commits, and list their tests in one order. */
const REPEATABLE = {
  ...Object.fromEntries(
    ['GIT_AUTHOR', 'GIT_COMMITTER'].flatMap((role) => [
      [`${role}_NAME`, 'agent'],
      [`${role}_EMAIL`, 'agent@sandbox'],
      [`${role}_DATE`, '2025-01-01T00:00:00Z'],
    ]),
  ),
  RUST_TEST_THREADS: '1',
}

/** Under root, processes are counted by user. With one of its own, a sandbox can starve no other. */
export function spareUser(): Owner {
  const id = randomInt(60_000, 65_000)
  return { uid: id, gid: id }
}

const inPlace = (folder: string): Mount => ({ source: folder, target: folder })

/** The user's own folder, with their toolchains and the folders `shown`. Commands run as its owner. */
export function ownWorkspace(
  folder: string,
  { hidden, shown }: { hidden: string[]; shown: string[] },
): Effect.Effect<Workspace, never, Scope.Scope> {
  return Effect.map(privateFolder, (shell) => {
    const path = realpathSync(folder)
    const { uid, gid } = statSync(path)
    const { folders, variables, secrets } = findToolchains(path, shown)
    return {
      path,
      tmp: makeTmp(shell),
      owner: { uid, gid },
      hidden: [...hidden, ...secrets],
      mounts: folders.map(inPlace),
      variables: { ...variables, ...gitIdentity(path) },
      isOwn: true,
    }
  })
}

/** A new folder with these files, deleted when the scope closes. */
export function scratchWorkspace(
  files: Files,
  hidden: string[] = [],
  { toolchains, variables, alias, quota }: Origin = {},
  owner: Owner = spareUser(),
): Effect.Effect<ScratchWorkspace, never, Scope.Scope> {
  return Effect.gen(function* () {
    const shell = yield* folderOf(owner)
    const tree = join(shell, 'tree')
    fill(join(tree, 'app'), files, owner)
    if (quota) yield* quota.count(tree)
    return {
      tree,
      scratch: shell,
      path: join(tree, 'app'),
      tmp: makeTmp(tree),
      owner,
      hidden: [...hidden, ...(toolchains?.secrets ?? []), PACKAGE_ROOT],
      mounts: [...accounts(shell, owner), ...(toolchains?.folders ?? []).map(inPlace)],
      variables: { ...REPEATABLE, ...toolchains?.variables, ...variables },
      alias,
      quota,
    }
  })
}

/** It keeps other users out of what lies in it, whatever modes the agent sets. */
export const privateFolder: Effect.Effect<string, never, Scope.Scope> = Effect.acquireRelease(
  Effect.sync(() => mkdtempSync(join(tmpdir(), 'theseus-'))),
  removeFolder,
)

/** In an image, a sandbox is started as its owner, who must be able to reach its mounts. */
export const folderOf = ({ uid, gid }: Owner): Effect.Effect<string, never, Scope.Scope> =>
  Effect.tap(privateFolder, (folder) => isRoot() && chownSync(folder, uid, gid))

function makeTmp(folder: string): string {
  const tmp = join(folder, 'tmp')
  mkdirSync(tmp)
  chmodSync(tmp, 0o1777)
  return tmp
}

/** The user is `agent` in every rollout and on every machine, whatever its number. */
function accounts(shell: string, owner: Owner): Mount[] {
  const { uid = 0, gid = 0 } = isRoot()
    ? owner
    : { uid: process.getuid?.(), gid: process.getgid?.() }
  const files = {
    passwd: `root:x:0:0::/root:/bin/bash\nagent:x:${uid}:${gid}::/tmp:/bin/bash\n`,
    group: `root:x:0:\nagent:x:${gid}:\n`,
  }
  fill(join(shell, 'etc'), files)
  return Object.keys(files).map((name) => ({
    source: join(shell, 'etc', name),
    target: `/etc/${name}`,
  }))
}
