/** Gives a sandbox the Node that runs Theseus. */
import { Array as Arr, Effect } from 'effect'
import { hostProgram } from './host-program.ts'
import { NODE, type View } from './sandbox.ts'

const LIBRARIES = '/theseus/lib'

/** A Node from conda or Homebrew has libraries outside the system's folders. */
const nodeLibraries = Effect.runSync(
  hostProgram('ldd', process.execPath).pipe(
    Effect.map((listing) => [...listing.matchAll(/(\S+) => (\/(?!usr\/|lib).*) \(/g)]),
    Effect.orElseSucceed(() => []),
    Effect.map(Arr.map(([, name, source = '']) => ({ source, target: `${LIBRARIES}/${name}` }))),
    Effect.cached,
  ),
)

export const withNode = (view: View): Effect.Effect<View> =>
  Effect.map(Effect.uninterruptible(nodeLibraries), (libraries) => ({
    ...view,
    mounts: [...view.mounts, { source: process.execPath, target: NODE }, ...libraries],
    variables: { ...view.variables, ...(libraries[0] && { LD_LIBRARY_PATH: LIBRARIES }) },
  }))
