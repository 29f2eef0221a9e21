import { createHash } from 'node:crypto'
import { z } from 'zod'
import {
  Config,
  essence,
  fingerprint,
  type Preset,
  PresetEntry,
} from '../../trajectories/log/preset.ts'

export const PRESET_VERSION = 1

/** Changes to a preset, by entry id. `false` removes an entry; without `use`, config is merged. */
export const Patch = z.record(
  z
    .string()
    .regex(/^[A-Za-z][\w-]*$/, { error: 'an id is a letter, then letters, digits, - or _' }),
  z.union(
    [
      z.literal(false),
      z.strictObject({
        use: z.string().optional(),
        config: Config.nullish(),
        trusted: z.boolean().optional(),
        sha256: z.string().toLowerCase().optional(),
      }),
    ],
    { error: 'must be false, or a map with some of "use", "config", "trusted" and "sha256"' },
  ),
)
export type Patch = z.infer<typeof Patch>

export { essence, fingerprint, type Preset, PresetEntry }

export const hashOf = (source: string): string => createHash('sha256').update(source).digest('hex')

export const isFile = (use: string): boolean => /[/.]/.test(use)

/** `readSource` gives the text of a file that the patch names. Throws if the patch does not fit. */
export const applyPatch = (preset: Preset, patch: Patch, readSource: ReadSource): Preset =>
  applyPatches(preset, [[patch, readSource]])

type ReadSource = (path: string) => string

/** One after the other. */
export function applyPatches(preset: Preset, patches: [Patch, ReadSource][]): Preset {
  const plugins = new Map(Object.entries(preset.plugins))
  const changes = patches.flatMap(([patch, readSource]) =>
    Object.entries(patch).map(([id, change]) => ({ id, change, readSource })),
  )
  for (const { id, change, readSource } of changes) {
    const inherited = plugins.get(id)
    if (change && change.use !== undefined) {
      const { use, config, trusted, sha256 } = change
      plugins.set(id, {
        use,
        config: config ?? undefined,
        trusted,
        sha256,
        source: isFile(use) ? readSource(use) : undefined,
      })
    } else if (!inherited) {
      const mend = change
        ? 'give it a "use"'
        : `the entries are ${[...plugins.keys()].join(', ') || 'none'}`
      throw new Error(`"plugins.${id}" is not inherited; ${mend}`)
    } else if (change) {
      plugins.set(id, {
        ...inherited,
        ...change,
        use: inherited.use,
        config: { ...inherited.config, ...change.config },
      })
    } else {
      plugins.delete(id)
    }
  }
  for (const [id, { use, source = '', sha256 }] of plugins) {
    if (sha256 === undefined || sha256 === hashOf(source)) continue
    throw new Error(
      `${use} has changed since "${id}" was pinned. Delete the file and add the plugin again or, if the change is yours, delete its "sha256"`,
    )
  }
  return { ...preset, plugins: Object.fromEntries(plugins) }
}
