/** From the command line to a printed result: finds the command, reads its options, and runs it. */
import { Console, Effect, Record } from 'effect'
import manifest from '../../package.json' with { type: 'json' }
import { endProgress } from '../../reports/terminal/terminal.ts'
import { inert } from '../../reports/text/words.ts'
import { BadInput, reading } from '../../trajectories/base/input.ts'
import { COMMANDS } from '../commands/index.ts'
import { parseArguments } from './arguments.ts'
import { overview, usage } from './help.ts'
import { readSettingsFile, Settings, settingsOf } from './settings.ts'
import type { Failure, Subcommand } from './subcommand.ts'

const loadAll = Effect.all(Record.map(COMMANDS, Effect.promise))

export const main = (args: string[]): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const wantsHelp =
      (args[0] ?? 'help') === 'help' || args.some((arg) => /^(--help|-h)$/.test(arg))
    const words = wantsHelp ? args.filter((arg) => !/^(help|--help|-h)$/.test(arg)) : args
    // A command's name may be two words.
    const [name, load] =
      Object.entries(COMMANDS).findLast(([name]) =>
        name.split(' ').every((word, index) => word === words[index]),
      ) ?? []
    if (name && load) {
      const command = yield* Effect.promise(load)
      return yield* wantsHelp
        ? Console.log(usage(name, command))
        : run(name, command, words.slice(name.split(' ').length))
    }
    if (wantsHelp) return yield* Console.log(overview(manifest.description, yield* loadAll))
    if (args.includes('--version')) return yield* Console.log(manifest.version)
    return yield* new BadInput({
      message: `There is no command "${args[0]}". Use one of: ${Object.keys(COMMANDS).join(', ')}.\nSee \`theseus --help\`, or \`theseus <command> --help\`.`,
    })
  })

const run = Effect.fnUntraced(function* (name: string, command: Subcommand, args: string[]) {
  const { flags, positionals } = yield* reading(() => parseArguments(name, command, args))
  const file = yield* reading(() => readSettingsFile(command.options, command.notFromFile))
  // Only a key that is unknown here is worth loading the other commands for.
  const isKnown = (key: string): boolean => key in Settings.shape || key in command.options
  const others = Object.keys(file ?? {}).every(isKnown) ? [] : Object.values(yield* loadAll)
  const theirOptions = others.flatMap(({ options }) => Object.keys(options))
  const settings = yield* reading(() => settingsOf(command.options, flags, file, theirOptions))
  if (settings.sandbox?.backend) process.env.THESEUS_SANDBOX = settings.sandbox.backend

  const { json, text, unfinished } = yield* Effect.scoped(command.run(settings, ...positionals))
  endProgress()
  if (settings.json ? json : text)
    console.log(settings.json ? JSON.stringify(json, null, 2) : inert(text))
  if (unfinished) process.exitCode = 1
})
