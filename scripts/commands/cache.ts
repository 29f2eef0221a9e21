import { Effect } from 'effect'
import { cacheContents, type Entry, KINDS } from '../../evals/environments/cache-contents.ts'
import { cachePath, inUseSince } from '../../runtime/sandbox/cache.ts'
import { BadInput } from '../../trajectories/base/input.ts'
import { number } from '../cli/option-kinds.ts'
import { subcommand } from '../cli/subcommand.ts'

const DAY_MS = 86_400_000

const bytesIn = (entries: Entry[]): number => entries.reduce((sum, { bytes }) => sum + bytes, 0)
const size = (entries: Entry[]): string =>
  `${Math.ceil(bytesIn(entries) / 2 ** 20).toLocaleString('en')} MB`
const listed = (entries: Entry[]) => entries.map(({ remove, ...entry }) => entry)

export const showCache = subcommand({
  description: 'Show how much room images, environments and models take',
  run: () =>
    Effect.map(cacheContents, (entries) => ({
      json: { path: cachePath(), bytes: bytesIn(entries), entries: listed(entries) },
      text: [
        `${cachePath()} and the container engine hold ${size(entries)}.`,
        ...KINDS.flatMap((kind) => {
          const own = entries.filter((entry) => entry.kind === kind)
          const count = `${own.length}`.padStart(5)
          return own.length > 0 ? `  ${kind.padEnd(12)} ${count} ${size(own).padStart(10)}` : []
        }),
        '`theseus cache prune` removes all but the models.',
      ].join('\n'),
    })),
})

export const pruneCache = subcommand({
  description: `Remove what is cached and not in use: the kinds named (${KINDS.join(', ')}), or all but models`,
  argument: '[kind...]',
  own: {
    'unused-days': number().min(0).describe('Keep what was used within so many days'),
  },
  run: ({ 'unused-days': days = 0 }, ...named) =>
    Effect.gen(function* () {
      const unknown = named.find((name) => !KINDS.some((kind) => kind === name))
      if (unknown)
        return yield* new BadInput({
          message: `The cache has no "${unknown}". Name any of ${KINDS.join(', ')}.`,
        })
      const chosen = (yield* cacheContents).filter(
        ({ kind, usedAt }) =>
          (named.length > 0 ? named.includes(kind) : kind !== 'models') &&
          +usedAt <= Date.now() - days * DAY_MS,
      )
      const since = inUseSince()
      const idle = chosen.filter(({ usedAt }) => +usedAt < since)
      const removed = yield* Effect.filter(idle, ({ remove }) => remove)
      const kept = chosen.filter((entry) => !removed.includes(entry))
      return {
        json: { bytes: bytesIn(removed), removed: listed(removed), inUse: listed(kept) },
        text: `Removed ${size(removed)}.${kept.length > 0 ? ` Kept ${size(kept)} that may be in use.` : ''}`,
      }
    }),
})
