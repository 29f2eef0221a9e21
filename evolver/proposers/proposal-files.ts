/** A proposal in a folder that another program writes in. */
import { rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { Either, Record } from 'effect'
import { at } from '../../trajectories/base/input.ts'
import type { Mutation } from '../../trajectories/journal/plans.ts'
import { PROPOSAL_FILE, readProposal } from '../mutation.ts'

/** A proposal goes into the journal before it is checked. */
export const MAX_BYTES = 2 ** 20
const MAX_COMPLAINT = 2000

/** The mutation, or what is wrong with its files. */
export const proposalIn = (folder: string): Either.Either<Mutation, string> =>
  Either.try({
    try() {
      const { size } = at(PROPOSAL_FILE, () => statSync(join(folder, PROPOSAL_FILE)))
      const mutation = size <= MAX_BYTES && readProposal(folder)
      if (mutation && JSON.stringify(mutation).length <= MAX_BYTES) return mutation
      throw new Error(`${PROPOSAL_FILE} and its files are over the limit of 1 MB.`)
    },
    catch: (error) => (error as Error).message.replaceAll(`${folder}/`, '').slice(0, MAX_COMPLAINT),
  })

/** By name. Its sources lie beside it, so that `plugins/` stays the incumbent's. */
export function proposalFiles({ files = {}, ...proposal }: Mutation): Record<string, string> {
  const nameOf = (path: string): string => `proposal.${basename(path)}`
  const paths = Record.map(files, (_, path) => `./${nameOf(path)}`)
  const plugins = Record.map(
    proposal.plugins,
    (change) => change && { ...change, use: paths[change.use ?? ''] ?? change.use },
  )
  return {
    ...Record.mapKeys(files, nameOf),
    [PROPOSAL_FILE]: `${JSON.stringify({ ...proposal, plugins }, null, 2)}\n`,
  }
}

/** No link is followed. */
export function writeProposal(folder: string, mutation: Mutation): void {
  for (const [name, text] of Object.entries(proposalFiles(mutation))) {
    rmSync(join(folder, name), { force: true })
    writeFileSync(join(folder, name), text, { flag: 'wx' })
  }
}
