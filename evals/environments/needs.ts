/** The programs that a task needs, as the user's shell would find them. */
import { Effect } from 'effect'
import { systemImage } from '../../runtime/sandbox/sandbox.ts'
import { runCommand } from '../../runtime/sandbox/shell/command.ts'
import { findToolchains, type Toolchains, withoutShims } from '../../runtime/sandbox/toolchains.ts'
import { bareView } from '../../runtime/sandbox/view.ts'
import { scratchWorkspace } from '../../runtime/sandbox/workspace.ts'
import { type TaskEffect, Unfit } from './unfit.ts'

const known = new Map<string, Toolchains | undefined>()

/** Undefined for a task that needs nothing, which sees only the system's folders. */
export const toolchainsFor = (needs: string[] = []): TaskEffect<Toolchains | undefined> =>
  Effect.suspend(() =>
    needs.length === 0 || known.has(`${needs}`)
      ? Effect.succeed(known.get(`${needs}`))
      : Effect.tap(search(needs), (found) => known.set(`${needs}`, found)),
  )

/** A shell command that prints those of the programs that are not there. */
export const listMissing = (needs: string[]): string =>
  `for need in ${needs.join(' ')}; do command -v -- $need >/dev/null || echo $need; done`

const search = (needs: string[]): TaskEffect<Toolchains | undefined> =>
  Effect.gen(function* () {
    const toolchains = withoutShims(findToolchains((yield* scratchWorkspace({})).path, []), needs)
    const workspace = yield* scratchWorkspace({}, [], { toolchains })
    const { output } = yield* runCommand(listMissing(needs), bareView(workspace))
    const missing = output.trim().replaceAll('\n', ' and ')
    const where = systemImage() ? 'in the image; add it to the one in THESEUS_IMAGE' : 'on the PATH'
    return missing
      ? yield* new Unfit({ message: `it needs ${missing}, which is not ${where}` })
      : toolchains
  }).pipe(Effect.scoped)
