/** The image that a container starts from: the one named, or an empty one that is given this machine's system. */
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Console, Effect } from 'effect'
import { Unavailable } from '../../../trajectories/base/unavailable.ts'
import { stagingFolder } from '../cache.ts'
import { type Engine, engineRun } from './engine.ts'

export interface System {
  image: string
  /** Those of an image that has a system of its own. */
  variables?: Record<string, string>
}

const EMPTY = 'localhost/theseus-empty:1'
/** Two blocks of zeros. */
const EMPTY_TAR = Buffer.alloc(1024)

export const systemOf = (engine: Engine, image?: string): Effect.Effect<System, Unavailable> =>
  image ? named(engine, image) : empty(engine)

const variablesIn = (engine: Engine, image: string) =>
  engineRun(engine, 'image', 'inspect', '--format', '{{json .Config.Env}}', image)

const named = (engine: Engine, image: string): Effect.Effect<System, Unavailable> =>
  variablesIn(engine, image).pipe(
    Effect.orElse(() =>
      Console.error(`Pulling the sandbox's image ${image}, once.`).pipe(
        Effect.andThen(engineRun(engine, 'pull', '--quiet', image)),
        Effect.andThen(variablesIn(engine, image)),
      ),
    ),
    Effect.mapBoth({
      onSuccess(json) {
        const lines: string[] = JSON.parse(json) ?? []
        return { image, variables: Object.fromEntries(lines.map((line) => line.split(/=(.*)/s))) }
      },
      onFailure: ({ message }) =>
        new Unavailable({
          message: `${engine.program} cannot get the image ${image}: ${message}\nPull it yourself, or name another in THESEUS_IMAGE.`,
        }),
    }),
  )

const empty = (engine: Engine): Effect.Effect<System, Unavailable> =>
  variablesIn(engine, EMPTY).pipe(
    Effect.orElse(() =>
      Effect.flatMap(stagingFolder, (folder) => {
        writeFileSync(join(folder, 'empty.tar'), EMPTY_TAR)
        return engineRun(engine, 'import', join(folder, 'empty.tar'), EMPTY)
      }),
    ),
    Effect.scoped,
    Effect.mapBoth({
      onSuccess: () => ({ image: EMPTY }),
      onFailure: ({ message }) =>
        new Unavailable({ message: `${engine.program} cannot make an image: ${message}` }),
    }),
  )
