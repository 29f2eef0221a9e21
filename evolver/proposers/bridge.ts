/**
 * The `theseus` that a proposer's command finds in its sandbox. It only relays to the campaign's
 * process, so the package and its suites stay hidden, and drafts are paid from the campaign's budget.
 */
import { once } from 'node:events'
import { chmodSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { join } from 'node:path'
import { Effect, Either, FiberSet, type Scope } from 'effect'
import { openToolbox } from '../../runtime/host/lab/toolbox.ts'
import { checkTypes } from '../../runtime/host/lab/type-check.ts'
import { mutated } from '../../runtime/presets/rights.ts'
import { fill } from '../../runtime/sandbox/folders.ts'
import { type Mount, usersNode } from '../../runtime/sandbox/sandbox.ts'
import { privateFolder, scratchWorkspace } from '../../runtime/sandbox/workspace.ts'
import { Workbench } from '../../runtime/workbench.ts'
import type { Unavailable } from '../../trajectories/base/unavailable.ts'
import { dryRun } from '../campaign/inspector.ts'
import type { Campaign } from '../campaign/services.ts'
import { proposalIn, writeProposal } from './proposal-files.ts'
import type { ProposalRequest } from './proposer.ts'
import { hiddenFromProposer } from './proposer-run.ts'
import { studyFor } from './study.ts'

const BRIDGE = '/theseus'
const SOCKETS = '/.sockets'

const MAX_CONNECTIONS = 8
const SOUND = 'The proposal is valid, and its harness loads.'

const relay = (): string => `#!/usr/bin/env ${usersNode()}
const word = process.argv[2]
if (word !== 'mcp' && word !== 'check') {
  console.error('In this sandbox there are only "theseus check" and "theseus mcp". See GUIDE.md.')
  process.exit(2)
}
const socket = require('node:net').connect('${SOCKETS}/' + word)
socket.pipe(process.stdout)
if (word === 'mcp') process.stdin.pipe(socket)
else socket.once('data', (text) => (process.exitCode = String(text).startsWith('${SOUND}') ? 0 : 1))
`

/** Gives the folder that holds that `theseus`, and that of its sockets. `folder` is the proposal's. */
export const openBridge = (
  request: ProposalRequest,
  folder: string,
): Effect.Effect<{ bin: Mount; sockets: Mount }, never, Campaign | Workbench | Scope.Scope> =>
  Effect.gen(function* () {
    const workbench = yield* Workbench
    const hidden = yield* hiddenFromProposer
    const bridge = yield* privateFolder
    const sockets = yield* privateFolder
    fill(bridge, { theseus: relay() })
    chmodSync(join(bridge, 'theseus'), 0o755)
    const study = studyFor(request, workbench.home, (it) => writeProposal(folder, it))

    yield* answerAt(join(sockets, 'mcp'), (socket) =>
      Effect.gen(function* () {
        const { serve } = yield* Effect.promise(
          () => import('../../runtime/host/lab/mcp-server.ts'),
        )
        const workspace = yield* scratchWorkspace({}, hidden)
        yield* serve(yield* openToolbox({ workspace, study }), socket, socket)
      }),
    )
    yield* answerAt(join(sockets, 'check'), (socket) =>
      check(request, folder).pipe(
        Effect.provideService(Workbench, workbench),
        Effect.catchAll(({ message }) => Effect.succeed(message)),
        Effect.map((verdict) => socket.write(`${verdict}\n`)),
      ),
    )
    return {
      bin: { source: bridge, target: BRIDGE },
      sockets: { source: sockets, target: SOCKETS },
    }
  })

const answerAt = (
  path: string,
  answer: (socket: Socket) => Effect.Effect<unknown, never, Scope.Scope>,
): Effect.Effect<void, never, Scope.Scope> =>
  Effect.gen(function* () {
    const fork = yield* FiberSet.makeRuntime()
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      // The command may be gone at any moment.
      socket.on('error', () => {})
      const hangUp = Effect.sync(() => socket.destroySoon())
      fork(Effect.ensuring(Effect.scoped(answer(socket)), hangUp))
    })
    server.maxConnections = MAX_CONNECTIONS
    yield* Effect.acquireRelease(
      Effect.promise(() => once(server.listen(path), 'listening')),
      () => Effect.sync(() => server.close()),
    )
  })

/** All that the campaign will hold against the proposal before it runs it, and its types too. */
const check = (
  { harness: incumbent, fault }: ProposalRequest,
  folder: string,
): Effect.Effect<string, Unavailable, Workbench> =>
  Effect.gen(function* () {
    const read = proposalIn(folder)
    if (Either.isLeft(read)) return `Invalid: ${read.left}`
    const { plugins, files = {} } = read.right
    const broken = fault(read.right)
    if (broken) return `Invalid: ${broken}`
    const candidate = mutated(incumbent, plugins, files)
    const unloadable = yield* dryRun({ incumbent, candidate })
    if (unloadable) return `Invalid: ${unloadable}`

    // By id, since the proposer's own paths could lead anywhere once they are written again.
    const sources = Object.entries(candidate.plugins).flatMap(([id, { source }]) =>
      source && Object.hasOwn(plugins, id) ? [[`${id}.ts`, source]] : [],
    )
    const complaints = yield* checkTypes(Object.fromEntries(sources))
    return complaints ? `${SOUND} But the type checker says:\n${complaints}` : SOUND
  })
