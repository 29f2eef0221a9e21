/** A proposer as a function. docs/proposers.md has an example. */

/** Changes by entry id, as in a preset. `false` removes an entry, and without `use` config is merged. */
export type Patch = Record<
  string,
  false | { use?: string; config?: Record<string, unknown> | null }
>

export interface Mutation {
  title: string
  plugins: Patch
  /** The source of each path that `plugins` names. */
  files?: Record<string, string>
  rationale?: string
  prediction?: string
  /** Ids of the runs that it answers. Without any, some that failed. */
  evidence?: string[]
}

/** All that a proposer may know. */
export interface Brief {
  /** The entries of the harness to change: the champion, with the clear winners so far. */
  plugins: Record<string, { use: string; config?: Record<string, unknown>; source?: string }>
  /** Its rollouts on `dev`. */
  runs: {
    id: string
    task: string
    outcome: 'passed' | 'failed' | 'error'
    reward: number
    transcript: string
    /** What the verifier printed. */
    verifier: string
  }[]
  /** The failures that remain, by kind, with the ids of their runs. */
  failures: { symptom: string; description: string; runs: string[] }[]
  /** The campaign's candidates so far, over all nights. */
  earlier: {
    title: string
    plugins?: Patch
    /** Absent while it is being tried. */
    verdict?: 'kept' | 'provisional' | 'reverted' | 'inconclusive' | 'invalid'
    /** A `gain` of 0.05 is five points, and `tokens` of -0.25 are a quarter less. */
    effect?: { gain: number; interval: [number, number]; tokens: number }
    remarks: string[]
  }[]
  /** What a mutation may do, and the entries that must stay as they are. */
  rights: { changes: string[]; frozen: string[] }
  /** The most mutations that one answer may hold. Further ones are dropped. */
  room: number
}

/** Nothing, or an empty list, says that it has no more for this harness. */
type Answer = Mutation | Mutation[] | null | undefined

export type Propose = (brief: Brief) => Answer | Promise<Answer>
