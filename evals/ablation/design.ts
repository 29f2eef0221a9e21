/** An ablation's components, and the presets that try them. */

import { Record } from 'effect'
import type { Preset } from '../../runtime/presets/preset.ts'
import type { AblationPlan, Component } from '../../trajectories/journal/ablation.ts'

export function changed(
  base: Preset,
  components: Pick<Component, 'change'>[],
  name = base.name,
): Preset {
  const entries: Component['change'] = Object.assign(
    {},
    base.plugins,
    ...components.map(({ change }) => change),
  )
  return { name, plugins: Record.filter(entries, (entry) => entry !== false) }
}

export const armName = ({ mode }: AblationPlan, ...names: string[]): string =>
  `${mode} ${names.join(' and ')}`

/** The base once more. It shows how often rollouts part ways for no reason. */
export const again = (preset: Preset): Preset => ({ ...preset, name: `${preset.name} again` })

export function armsOf(base: Preset, design: AblationPlan): Preset[] {
  const arm = (...names: string[]): Preset =>
    changed(
      base,
      design.components.filter(({ name }) => names.includes(name)),
      armName(design, ...names),
    )
  return [
    base,
    again(base),
    ...design.components.map(({ name }) => arm(name)),
    ...design.pairs.map((pair) => arm(...pair)),
  ]
}
