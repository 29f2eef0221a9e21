/** The type checker runs in a sandbox, since a file can make it read, and quote, any other. */
import { mkdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { Effect } from 'effect'
import manifest from '../../../package.json' with { type: 'json' }
import { PACKAGE_ROOT, packageFile } from '../../../trajectories/base/package-files.ts'
import { Unavailable } from '../../../trajectories/base/unavailable.ts'
import { cached } from '../../sandbox/cache.ts'
import { hostProgram } from '../../sandbox/host-program.ts'
import { runCommand } from '../../sandbox/shell/command.ts'
import { bareView } from '../../sandbox/view.ts'
import { scratchWorkspace } from '../../sandbox/workspace.ts'

const TSCONFIG = {
  compilerOptions: {
    target: 'es2023',
    lib: ['es2023'],
    module: 'preserve',
    types: ['node'],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
    paths: { 'theseus-workbench/plugin': ['/theseus/types/runtime/plugin.d.ts'] },
  },
}

const folderOf = (name: string, from: string = PACKAGE_ROOT): string =>
  dirname(createRequire(`${from}/`).resolve(`${name}/package.json`))

/** It is a native program, and a sandbox is Linux whatever this machine is. */
const COMPILER = `@typescript/typescript-linux-${process.arch}`
const VERSION = manifest.dependencies.typescript

const fetchCompiler: Effect.Effect<string, Unavailable> = Effect.suspend(() =>
  cached('typescript', `${VERSION}-${process.arch}`, (folder) =>
    Effect.gen(function* () {
      const pack = ['pack', '--loglevel=error', '--pack-destination', dirname(folder)]
      const archive = (yield* hostProgram('npm', ...pack, `${COMPILER}@${VERSION}`)).trim()
      mkdirSync(folder)
      const unpack = ['--strip-components=1', '-C', folder]
      yield* hostProgram('tar', '-xzf', join(dirname(folder), archive), ...unpack)
    }),
  ),
).pipe(
  Effect.mapError(
    ({ message }) => new Unavailable({ message: `npm could not fetch ${COMPILER}: ${message}` }),
  ),
)

const compiler =
  process.platform === 'linux'
    ? Effect.sync(() => folderOf(COMPILER, folderOf('typescript')))
    : fetchCompiler

/** Gives the complaints, each with its file and line. */
export function checkTypes(files: Record<string, string>): Effect.Effect<string, Unavailable> {
  return Effect.gen(function* () {
    if (Object.keys(files).length === 0) return ''
    const mounts = [
      { source: yield* compiler, target: '/theseus/typescript' },
      { source: packageFile('dist/types'), target: '/theseus/types' },
      { source: folderOf('zod'), target: '/node_modules/zod' },
      { source: folderOf('@types/node'), target: '/node_modules/@types/node' },
      {
        source: folderOf('undici-types', folderOf('@types/node')),
        target: '/node_modules/undici-types',
      },
    ]
    const workspace = yield* scratchWorkspace({
      ...files,
      'tsconfig.json': JSON.stringify(TSCONFIG),
    })
    const command = '/theseus/typescript/lib/tsc --pretty false'
    const { output, timedOut } = yield* runCommand(command, bareView(workspace, mounts))
    return timedOut ? 'The type checker did not finish; simplify the types.' : output.trim()
  }).pipe(Effect.scoped)
}
