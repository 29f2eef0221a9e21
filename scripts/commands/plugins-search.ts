import { Effect } from 'effect'
import { type Listed, listing } from '../../evolver/proposers/listing.ts'
import { campaignsIn, measuredIn } from '../../evolver/proposers/measured.ts'
import { describeEstimate } from '../../evolver/search/verdict.ts'
import { say } from '../../reports/terminal/terminal.ts'
import { indented, plural } from '../../reports/text/words.ts'
import { reading } from '../../trajectories/base/input.ts'
import { subcommand } from '../cli/subcommand.ts'

const CAUTION = 'An effect is an estimate from the search that chose it, with its 95% interval.'

export const searchPlugins = subcommand({
  description: "Search the home's measured mutations and the catalogue, and show their effects",
  argument: '[words...]',
  run: Effect.fnUntraced(function* ({ home }, ...words) {
    const { records, unread } = yield* reading(() => campaignsIn(home))
    for (const id of unread) say(`${id} is left out, since its journal cannot be read whole.`)
    const mutations = listing(measuredIn(records), words)
    const caution = mutations.some(({ measurements }) => measurements.length > 0) ? [CAUTION] : []
    const text = [...mutations.map(describe), ...caution].join('\n\n')
    return {
      json: { mutations, unread },
      text: text || 'No mutation holds all of these words. With none, all are listed.',
    }
  }),
})

function describe({ title, summary, catalogue, measurements }: Listed): string {
  const effects = measurements.map(
    ({ campaign, candidate, model, suite, preset, effect }) =>
      `${describeEstimate(effect)}, in ${plural(effect.pairs, 'pair')}: ${model} on ${suite}, from ${preset} (${candidate} of ${campaign})`,
  )
  const lines = [summary, ...(effects.length > 0 ? effects : ['not measured in this home'])]
  const heading = catalogue ? `${title} (${catalogue}, of the catalogue)` : title
  return [heading, ...lines.filter(Boolean).map((line) => indented(line))].join('\n')
}
