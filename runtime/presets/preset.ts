import { createHash } from 'node:crypto'
import { z } from 'zod'
import { digest } from '../../trajectories/base/random.ts'
import { Config, type Preset, PresetEntry } from '../../trajectories/log/preset.ts'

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

export { type Preset, PresetEntry }

export const hashOf = (source: string): string => createHash('sha256').update(source).digest('hex')

/** A preset is never changed in place, and a campaign asks for its fingerprint at every rollout. */
const fingerprints = new WeakMap<Preset['plugins'], string>()

/** Equal for presets that differ only in their name, or in where their files lie. */
export function fingerprint({ plugins }: Preset): string {
  const print =
    fingerprints.get(plugins) ??
    digest(Object.entries(plugins).map(([id, entry]) => [id, essence(entry)])).slice(0, 12)
  fingerprints.set(plugins, print)
  return print
}

/** All of an entry that bears on what it does. */
export const essence = ({ source, use, config = {}, trusted = false }: PresetEntry): unknown => [
  source ?? use,
  config,
  trusted,
]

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
