/** node-llama-cpp, installed on first use: users of an endpoint are spared its 700 MB of builds. */
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { Effect } from 'effect'
import { Unavailable } from '../../../trajectories/base/unavailable.ts'
import { cachePath, moveIntoCache, stagingFolder } from '../../sandbox/cache.ts'

const VERSION = '3.21.1'

/** The part of node-llama-cpp that Theseus uses. */
export interface Engine {
  getLlama(options: { build: 'never'; logLevel: 'error' }): Promise<Llama>
  LlamaGrammarEvaluationState: new (options: { model: Weights; grammar: object }) => object
}

export interface Llama {
  cpuMathCores: number
  maxThreads: number
  loadModel(options: { modelPath: string }): Promise<Weights>
  createGrammarForJsonSchema(schema: object): Promise<object>
  dispose(): Promise<void>
}

export interface Weights {
  trainContextSize: number
  fileInfo: { metadata: { tokenizer?: { chat_template?: string } } }
  tokenize(text: string, specialTokens: boolean): number[]
  detokenize(tokens: number[]): string
  createContext(options: {
    sequences: number
    contextSize: number
    threads: number
    batching: { itemPrioritizationStrategy: 'firstInFirstOut' }
  }): Promise<Context>
}

export interface Context {
  getSequence(): Sequence
  /** The native context, which is not public. It is why the engine's version is exact. */
  _ctx: { sampleToken(...args: unknown[]): Promise<unknown> }
}

export interface Sampling {
  temperature: number
  seed: number
  grammarEvaluationState?: object
}

export interface Sequence {
  nextTokenIndex: number
  compareContextTokens(tokens: number[]): { firstDifferentIndex: number }
  adaptStateToTokens(tokens: number[], allowShift: false): Promise<void>
  evaluate(
    tokens: number[],
    options: Sampling & { evaluationPriority: number },
  ): AsyncIterable<number>
}

const folder = (): string => cachePath(`node-llama-cpp-${VERSION}`)

const ENTRY = 'index.mjs'
const entry = (): string => join(folder(), ENTRY)

export const engineIsInstalled = (): boolean => existsSync(entry())

export function loadEngine(say: (line: string) => void): Effect.Effect<Engine, Unavailable> {
  return Effect.gen(function* () {
    if (!engineIsInstalled()) {
      say(`Installing node-llama-cpp ${VERSION} (about 700 MB, once) into ${folder()}`)
      const staging = yield* stagingFolder
      yield* Effect.tryPromise((signal) => install(staging, signal))
    }
    return yield* Effect.tryPromise((): Promise<Engine> => import(pathToFileURL(entry()).href))
  }).pipe(
    Effect.scoped,
    Effect.mapError(({ error }) => {
      const { stderr, message } = error as Error & { stderr?: string }
      return new Unavailable({
        message:
          `Could not install node-llama-cpp: ${(stderr || message).split('\n').slice(0, 3).join(' ')}\n` +
          'Check that `npm install` works here and try again, or use an endpoint with --base-url.',
      })
    }),
  )
}

/** In a folder apart, since two npms in one folder delete each other's files. */
async function install(staging: string, signal: AbortSignal): Promise<void> {
  const staged = join(staging, 'engine')
  await mkdir(staged)
  await writeFile(join(staged, 'package.json'), '{ "private": true }\n')
  const flags = ['--save-exact', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']
  const command = ['install', `node-llama-cpp@${VERSION}`, '--prefix', staged, ...flags]
  await promisify(execFile)('npm', command, { signal })
  await writeFile(join(staged, ENTRY), "export * from 'node-llama-cpp'\n")
  // An earlier version may have left half an installation.
  if (!engineIsInstalled()) await rm(folder(), { recursive: true, force: true })
  moveIntoCache(staged, folder())
}
