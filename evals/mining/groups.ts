/** Related commits give tasks of one group, so that they share a split and count once. */
import { z } from 'zod'
import type { UnsplitTask } from '../../tasks/task.ts'

/** A mined task's `metadata`. */
export const Mined = z.object({
  /** The commit that solves it. */
  commit: z.string(),
  /** The commits whose lines that one changes. */
  rewrites: z.array(z.string()),
  issues: z.array(z.string()),
  /** Those that the instruction names. */
  tests: z.array(z.string()),
})
export type Mined = z.infer<typeof Mined>

export const issuesIn = (message: string): string[] => [
  ...new Set(message.match(/(?<=#|\bgh-|\bissue[ _]?|\/(issues|pull)\/)\d+\b/gi)),
]

const areRelated = (a: Mined, b: Mined): boolean =>
  a.rewrites.includes(b.commit) ||
  b.rewrites.includes(a.commit) ||
  a.issues.some((issue) => b.issues.includes(issue)) ||
  a.tests.some((test) => b.tests.includes(test))

/** The groups of the earlier tasks that a new one is related to, the oldest first. */
export function relatedGroups(mined: Mined, earlier: UnsplitTask[]): string[] {
  const groups = earlier.flatMap(({ group, metadata }) => {
    const other = Mined.safeParse(metadata).data
    return group && other && areRelated(mined, other) ? group : []
  })
  return [...new Set(groups)]
}
