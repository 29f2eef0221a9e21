/** The home's measured mutations and the catalogue, as one list that can be searched. */
import type { Mutation } from '../../trajectories/journal/plans.ts'
import type { MutationEffect } from '../../trajectories/journal/results.ts'
import { CATALOGUE } from './catalogue.ts'
import { type Measured, pooled } from './measured.ts'

export interface Listed extends Partial<Pick<Mutation, 'plugins' | 'files'>> {
  title: string
  summary: string
  /** Its name in the catalogue, if it is from there. */
  catalogue?: string
  measurements: {
    campaign: string
    candidate: string
    model: string
    suite: string
    preset: string
    effect: MutationEffect
  }[]
}

/** Those that hold every word, in any case: the measured ones by their gain, and then the rest of the catalogue. */
export function listing(library: Measured[], words: string[]): Listed[] {
  const gainOf = ({ measurements }: Measured): number => pooled(measurements, ({ gain }) => gain)
  const measured = library.toSorted((a, b) => gainOf(b) - gainOf(a)).map(listed)
  const others = CATALOGUE.filter(({ name }) => !measured.some((it) => it.catalogue === name)).map(
    ({ name, title, summary }) => ({ title, summary, catalogue: name, measurements: [] }),
  )
  const wanted = words.flatMap((word) => word.toLowerCase().split(/\s+/))
  return [...measured, ...others].filter((it) => wanted.every((word) => textOf(it).includes(word)))
}

function listed({
  mutation: { title, rationale, plugins, files },
  measurements,
}: Measured): Listed {
  const remedy = CATALOGUE.find((it) => it.title === title)
  return {
    ...{ title, summary: remedy?.summary ?? rationale, catalogue: remedy?.name, plugins, files },
    measurements: measurements.map(({ record: { plan }, candidate, effect }) => ({
      ...{ campaign: plan.id, candidate: candidate.id },
      ...{ model: plan.model, suite: plan.suite.name, preset: plan.preset.name, effect },
    })),
  }
}

function textOf({ title, summary, catalogue, plugins = {}, measurements }: Listed): string {
  const changes = Object.entries(plugins).flatMap(([id, change]) =>
    change ? [id, change.use, ...Object.values(change.config ?? {})] : id,
  )
  const places = measurements.flatMap(({ model, suite }) => [model, suite])
  return [title, summary, catalogue, ...changes, ...places].join(' ').toLowerCase()
}
