/** What repeated runs of the tests, before a commit and after it, say of each test. */

/** The name that `check.sh` gives a command whose runner names no tests. */
export const WHOLE_COMMAND = 'the test command'

export interface Outcomes {
  /** They fail every time before the commit, and pass every time after it. */
  fixed: string[]
  /** They pass every time. */
  unbroken: string[]
  flaky: string[]
}

/** A run is the names of the tests that passed in it. `known` were flaky at another commit. */
export function outcomesOf(before: Set<string>[], after: Set<string>[], known: string[]): Outcomes {
  const always = (runs: Set<string>[], name: string): boolean => runs.every((run) => run.has(name))
  const varies = (runs: Set<string>[]): string[] =>
    runs.flatMap((run) => [...run].filter((name) => !always(runs, name)))

  const flaky = new Set([...varies(before), ...varies(after)])
  const untrusted = new Set([...flaky, ...known])
  const passing = [...(after[0] ?? [])].filter((name) => !untrusted.has(name))
  return {
    fixed: passing.filter((name) => !always(before, name)),
    unbroken: passing.filter((name) => always(before, name)),
    flaky: [...flaky],
  }
}
