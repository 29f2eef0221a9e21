/** What a new run takes over from an earlier one: its conversation, and its preset as it then stood. */

import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { z } from 'zod'
import { at, BadInput, validate } from '../../trajectories/base/input.ts'
import { Message } from '../../trajectories/log/exchange.ts'
import type { RunHeader } from '../../trajectories/log/format.ts'
import { readHeader, readRecordedRun } from '../../trajectories/log/recorded-run.ts'
import { readTrajectory, type Trajectory } from '../../trajectories/log/trajectory.ts'
import { isReflection, latestFirst, trajectoryPath } from '../../trajectories/store/home.ts'
import { wholeRunId } from '../../trajectories/store/ids.ts'
import { checkBuiltIns } from '../presets/files.ts'
import { type Preset, PresetEntry } from '../presets/preset.ts'
import type { RunOptions } from './contract.ts'

export function loggedPreset({ id, preset: name }: RunHeader, entries: unknown): Preset {
  const place = `The log of ${id}`
  const preset = { name, plugins: validate(place, z.record(z.string(), PresetEntry), entries) }
  at(place, () => checkBuiltIns(preset))
  return preset
}

/** `id` may be the end of one, or "last". A rollout's preset was on trial, and is not taken over. */
export function continuationOf(
  home: string,
  id: string,
  relation: 'resume' | 'fork',
  turn?: number,
): Pick<RunOptions, 'parent' | 'messages'> & { preset?: Preset } {
  const { header, afterTurns, atEnd } = (id === 'last' ? latest(home) : read(home, id)) ?? {}
  if (!header || !afterTurns)
    throw new BadInput({ message: `There is no run "${id}" in ${home}. Check the id, and --home.` })
  const standing = turn ? afterTurns[turn - 1] : atEnd
  if (!standing)
    throw new BadInput({ message: `--turn ${turn}: ${header.id} has only ${afterTurns.length}.` })

  const place = `The log of ${header.id}`
  const preset = header.task
    ? undefined
    : standing.plugins && loggedPreset(header, standing.plugins)
  const messages = validate(`${place} is damaged`, Message.array(), standing.messages)
  return { parent: { id: header.id, relation }, messages, preset }
}

function read(home: string, id: string): Trajectory | undefined {
  const path = trajectoryPath(home, wholeRunId(home, basename(id, '.jsonl')))
  const damage = readRecordedRun(path)?.damage
  if (damage)
    throw new BadInput({
      message: `${path} is damaged: ${damage}, so its conversation is not whole.`,
    })
  return existsSync(path) ? readTrajectory(path) : undefined
}

/** The run that the user started and that was last written to. */
function latest(home: string): Trajectory | undefined {
  const found = latestFirst(home).find((id) => isUsers(readHeader(trajectoryPath(home, id))))
  return found ? read(home, found) : undefined
}

const isUsers = (header?: RunHeader): boolean =>
  !!header &&
  !header.task &&
  !header.origin &&
  !isReflection(header.id) &&
  !['subagent', 'trial'].includes(header.parent?.relation ?? '')
