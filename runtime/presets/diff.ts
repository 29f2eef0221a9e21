import { createPatch } from 'diff'
import { presetFiles } from './files.ts'
import type { Preset } from './preset.ts'

/** A unified diff of two presets' files, whatever the presets are called. */
export function diffOf(from: Preset, to: Preset): string {
  const [before, after] = [presetFiles(from), presetFiles({ ...to, name: from.name })]
  return Object.keys({ ...before, ...after })
    .filter((path) => before[path] !== after[path])
    .map((path) =>
      createPatch(path, before[path] ?? '', after[path] ?? '').replace(/^Index: .*\n=+\n/, ''),
    )
    .join('')
}
