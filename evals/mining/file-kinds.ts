/** Tells tests from source by their paths. `grep -E` must understand `TEST_FILE`. */

const TEST_CASES = String.raw`(^|/)(test_[^/]*\.py|tests\.py|[^/]*_(test|spec)\.[a-z]+|[^/]*\.(test|spec)(-d)?\.[a-z]+)$`
const TEST_SUPPORT = String.raw`(^|/)((tests?|specs?|testdata|__(tests|snapshots|mocks|fixtures)__)/|conftest\.py$)`

/** Tests, and what only they use. */
export const TEST_FILE = `${TEST_CASES}|${TEST_SUPPORT}`

const CODE =
  /\.(py|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|rb|php|cs|swift|c|cc|cpp|h|hpp|sh|lua|exs?|dart)$/
const NOT_THE_PRODUCT = /^(docs?|examples?|benchmarks?|\.[^/]+)\//

export const isTest = (path: string): boolean => new RegExp(TEST_FILE).test(path)

/** Whether a runner can be given it by name. */
export const holdsCases = (path: string): boolean =>
  new RegExp(TEST_CASES).test(path) || /(^|\/)__tests__\/[^/]+\.[jt]sx?$/.test(path)

export const isCode = (path: string): boolean => CODE.test(path)

export const isSource = (path: string): boolean =>
  isCode(path) && !isTest(path) && !NOT_THE_PRODUCT.test(path)
