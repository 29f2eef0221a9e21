/** What all subcommands have in common: options from `Settings`, and a result as text or JSON. */
import { type Effect, Record, type Scope } from 'effect'
import type { z } from 'zod'
import type { BadInput } from '../../trajectories/base/input.ts'
import type { Unavailable } from '../../trajectories/base/unavailable.ts'
import type { OptionSchemas } from './option-kinds.ts'
import { AccessAndBackend, OnlyBackend } from './sandbox-option.ts'
import { Settings } from './settings.ts'

export type Failure = BadInput | Unavailable

/** `Json` is what the library promises of it. */
export interface Result<Json = unknown> {
  /** Absent if it could not wait for the end, and has been printed. */
  json?: Json & object
  text: string
  /** Gives exit status 1. */
  unfinished?: boolean
}

export type CommandEffect = Effect.Effect<Result, Failure, Scope.Scope>

/** The values of a command's options: the shared ones, and its own. */
export type Given<Own extends OptionSchemas> = Settings & Partial<z.output<z.ZodObject<Own>>>

interface Definition<Own extends OptionSchemas> {
  description: string
  /** As the help shows it: `request` is required, `[id]` optional, and `path...` may repeat. */
  argument?: string
  /** Those of `Settings` that it takes, beside `home` and `json`. */
  options?: readonly (keyof typeof Settings.shape)[]
  /** The options that only this command has. */
  own?: Own
  /** Those of them that, in `theseus.yaml`, are meant for other commands. */
  notFromFile?: string[]
  run(settings: Given<Own>, ...args: string[]): CommandEffect
}

export interface Subcommand extends Omit<Definition<OptionSchemas>, 'options' | 'own'> {
  options: OptionSchemas
}

export function subcommand<Own extends OptionSchemas = Record<never, never>>({
  options = [],
  own,
  ...definition
}: Definition<Own>): Subcommand {
  const shared = (keys: readonly (keyof typeof Settings.shape)[]): OptionSchemas =>
    Record.fromIterableWith(keys, (key) => [key, Settings.shape[key].unwrap()])
  const sandbox = options.includes('sandbox') ? AccessAndBackend : OnlyBackend
  const ofAll = { sandbox, ...shared(['home', 'json']) }
  return { ...definition, options: { ...shared(options), ...own, ...ofAll } }
}
