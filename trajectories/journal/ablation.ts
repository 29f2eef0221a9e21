/** What an ablation adds to the plan of an eval. */
import { z } from 'zod'
import { PresetEntry } from '../log/preset.ts'

const [text, number] = [z.string(), z.number()]
const texts = text.array()

const Component = z.object({
  name: text,
  /** What is done to the base to add it, or to leave it out. */
  change: z.record(text, z.literal(false).or(PresetEntry)),
  /** Other entries that come or go with it, because one needs the other. */
  along: texts,
  /** The tools that it gives the model. */
  tools: texts,
})
export type Component = z.infer<typeof Component>

const Halves = z.object({
  /** The base's name. The plan's two presets have its entries, under the names of the sides. */
  base: text,
  /**
   * One for each task, trial after trial. It has a letter for each component: `a` for the first side,
   * `b` for the second, and `-` for neither.
   */
  draws: texts,
})
export type Halves = z.infer<typeof Halves>

export const AblationPlan = z.object({
  /** Whether each component is added to the base, or left out of it. */
  mode: z.enum(['with', 'without']),
  components: Component.array(),
  pairs: z.tuple([text, text]).array(),
  /** Absent where the components are tried one at a time. */
  halves: Halves.optional(),
  /** Those that cannot be tried. */
  passedOver: z.object({ name: text, reason: text }).array(),
  /** How much worse, as a share, the slimmest preset may be. */
  margin: number,
  /** The folder for that preset. */
  out: text.optional(),
})
export type AblationPlan = z.infer<typeof AblationPlan>
