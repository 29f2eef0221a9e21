/** The record of one eval or campaign, whose state is a fold over its events. All reading and writing of it is here. */
import { BadInput } from '../base/input.ts'
import {
  appendTo,
  describeDamage,
  type Line,
  linesOf,
  parseEvents,
  type Timed,
  upToVersion,
} from '../base/jsonl.ts'
import { isCampaign, journalPath } from '../store/home.ts'
import { JOURNAL_VERSION, JournalEvent } from './events.ts'
import { GapFinder } from './gaps.ts'
import { migrated } from './migrations.ts'

/** Appends to a journal, new or old. Of each event it stores what the schema declares. */
export function journalWriter(home: string, id: string): (event: JournalEvent) => void {
  const append = appendTo(journalPath(home, id))
  return (event) => append(JournalEvent.parse(event))
}

const ADVICE = {
  eval: 'scores and spend may be wrong. Restore the file, or delete what is damaged and any eval/finished line, and resume.',
  // Each step of a campaign builds on those before it, so only a journal's start is sound by itself.
  campaign:
    'verdicts, champion and spend may be wrong. Restore the file, or cut it off before that line and resume.',
}

/** A journal's events, one at a time. Throws at one that a later Theseus wrote. */
class JournalReader {
  readonly damaged: Line[] = []
  private readonly gaps = new GapFinder()

  constructor(
    private readonly home: string,
    private readonly id: string,
  ) {}

  [Symbol.iterator](): Iterator<Timed<JournalEvent>> {
    const lines = upToVersion(linesOf(journalPath(this.home, this.id)), JOURNAL_VERSION, this.id)
    return parseEvents(migrated(lines), JournalEvent, this.damaged, (event, line) =>
      this.gaps.add(event, line),
    )
  }

  /** In the lines that have been read so far. A damaged line leaves a gap too, and tells more. */
  get damage(): string | undefined {
    return describeDamage(this.damaged) ?? this.gaps.gap
  }

  /** Gives the fold over the events its `damage`. Throws if the damage has left no fold. */
  checked<Fold extends { damage?: string }>(fold: Fold | undefined): Fold | undefined {
    if (!this.damage) return fold
    const damage = `${journalPath(this.home, this.id)} is damaged: ${this.damage}`
    if (!fold) throw new BadInput({ message: `${damage}, and its plan is lost. Restore the file.` })
    fold.damage = `${damage}, so its ${ADVICE[isCampaign(this.id) ? 'campaign' : 'eval']}`
    return fold
  }
}

export const readJournal = (home: string, id: string): JournalReader => new JournalReader(home, id)
