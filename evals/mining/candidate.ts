/** Whether a commit is worth running its tests for. */
import { Drop } from './drop.ts'
import { isSource, isTest } from './file-kinds.ts'
import type { Commit } from './history.ts'

const MOST = { files: 200, sourceFiles: 20, sourceLines: 1000 }

export function whyNoCandidate({ parents, changes }: Commit): Drop | undefined {
  if (parents.length !== 1) return new Drop({ reason: 'merge' })
  if (!changes.some(({ path }) => isTest(path))) return new Drop({ reason: 'no-tests' })
  const source = changes.filter(({ path }) => isSource(path))
  if (source.length === 0) return new Drop({ reason: 'no-source' })

  const lines = source.reduce((sum, { lines }) => sum + lines, 0)
  if (
    changes.length <= MOST.files &&
    source.length <= MOST.sourceFiles &&
    lines <= MOST.sourceLines
  )
    return undefined
  const detail = `${changes.length} files, with ${lines} lines in ${source.length} source files`
  return new Drop({ reason: 'too-large', detail })
}
