/** Sandboxes made of Linux's namespaces, by bubblewrap. */
import type { SpawnOptions } from 'node:child_process'
import { chmodSync } from 'node:fs'
import { Effect } from 'effect'
import { hostProgram } from '../host-program.ts'
import { withNode } from '../node.ts'
import { isRoot, type Sandbox, type Starting, type View } from '../sandbox.ts'
import { argumentsOf } from './arguments.ts'
import { cannotStart, spawnBubblewrap } from './process.ts'
import { userArgumentsOf } from './user-arguments.ts'

/** With the power to read one's own locked files, which root has anyway. */
const UNLOCKED = ['--unshare-user', '--cap-add', 'CAP_DAC_OVERRIDE', '--dev-bind', '/', '/']
const LIST_SET_ID = ['-type', 'f', '-perm', '/6000', '-printf', '%m %p\\0']

export const bubblewrap: Sandbox = {
  name: 'bubblewrap',
  start: (program, view) => startInside(undefined, program, view),
  startAsUser: (program, view) =>
    Effect.suspend(() =>
      spawnBubblewrap([...userArgumentsOf(view), ...program], {
        env: { ...view.variables, TMPDIR: '/tmp' },
      }),
    ),
  cannotStart,
  // A sandbox's files are plain files of this machine, so GNU's tools copy them and hand them over.
  copyInto: (folder, paths) => {
    const args = ['-a', '--reflink=auto', '-t', folder, '--', ...paths]
    return isRoot() ? hostProgram('cp', ...args) : hostProgram('bwrap', ...UNLOCKED, 'cp', ...args)
  },
  /** A change of owner clears a file's set-id bits, so they are put back. */
  handOver: (folder, { uid, gid }) =>
    Effect.gen(function* () {
      if (!isRoot()) return
      const setId = yield* hostProgram('find', folder, ...LIST_SET_ID)
      yield* hostProgram('chown', '-hR', `${uid}:${gid}`, folder)
      for (const [, mode = '', path = ''] of setId.matchAll(/(\d+) ([^\0]+)/g))
        chmodSync(path, mode)
    }),
}

/** `nsenter` are the arguments with which that program enters the namespaces of the view's machine. */
export const startInside = (
  nsenter: string[] | undefined,
  program: string[],
  given: View,
): Starting =>
  Effect.gen(function* () {
    const view = given.hasNode ? yield* withNode(given) : given
    const { root, owner, channels } = view
    const args = [...argumentsOf(view), ...program]
    const options: SpawnOptions = {
      stdio: channels ? ['ignore', 'ignore', ...Array(1 + channels).fill('pipe')] : 'pipe',
      env: { PATH: process.env.PATH },
    }
    const starter = root && isRoot() ? owner : undefined
    if (!nsenter) return yield* spawnBubblewrap(args, { ...options, ...starter })
    const asOwner = starter ? [`--setuid=${owner.uid}`, `--setgid=${owner.gid}`] : []
    return yield* spawnBubblewrap([...nsenter, ...asOwner, 'bwrap', ...args], options, 'nsenter')
  })
