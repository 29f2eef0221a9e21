/** SWE-bench (Jimenez et al. 2024), read as published and graded by the rules of its harness, version 5. */
import { readFileSync } from 'node:fs'
import { z } from 'zod'
import { at } from '../../../../trajectories/base/input.ts'
import { packageFile } from '../../../../trajectories/base/package-files.ts'
import { shellWord } from '../../../../trajectories/base/shell-word.ts'
import { parseJson } from '../../../../trajectories/log/exchange.ts'
import type { ReadTask } from '../../../task.ts'
import type { Format } from '../../format.ts'
import { readRow, rowFormat } from '../../row-format.ts'
import { END, imageOf, parserOf, pathsIn, scriptOf } from './harness.ts'

/** The harness's limit. */
const SECONDS = 1800

/** The data sets hold such a list as JSON in a string. */
const TestNames = z.preprocess(
  (value) => (typeof value === 'string' ? (parseJson(value) ?? value) : value),
  z.array(z.string(), { error: 'must be a list of test names, or the JSON of one' }),
)

const Row = z.object({
  instance_id: z.string().trim().min(1),
  repo: z.string(),
  version: z.coerce.string().default(''),
  problem_statement: z.string().trim().min(1),
  patch: z.string().default(''),
  test_patch: z.string(),
  FAIL_TO_PASS: TestNames,
  PASS_TO_PASS: TestNames,
  /** The image is built already. */
  environment_setup_commit: z.unknown().optional(),
  // Rows have had these since version 5. An empty one is absent.
  image: z.string().optional(),
  eval_script: z.string().optional(),
  log_parser: z.string().optional(),
  eval_type: z.enum(['pass_and_fail', ''], { error: 'only pass_and_fail is supported' }).optional(),
})
type Row = z.infer<typeof Row>

export const sweBench: Format = rowFormat({
  marks: ['instance_id'],
  scope: 'issues of Python projects, like those of SWE-bench',
  read(place, value) {
    const row = readRow(place, Row, value)
    return at(place, () => taskOf(row))
  },
})

/** Older images hold the project's later commits, the fix among them. */
const FORGET_THE_FUTURE = `git for-each-ref --no-merged HEAD --format='delete %(refname)' | git update-ref --no-deref --stdin
rm -f .git/ORIG_HEAD .git/FETCH_HEAD
git reflog expire --expire=now --all
git gc --quiet --prune=now`

let grader: string | undefined

/**
 * `inputs` packs the test files as the image has them. `probe` puts them over the agent's work and
 * runs the tests, and `verify` reads their log where none of the agent's code runs.
 */
function taskOf(row: Row): ReadTask {
  const { FAIL_TO_PASS, PASS_TO_PASS, patch } = row
  const wanted = { parser: parserOf(row), FAIL_TO_PASS, PASS_TO_PASS }
  const script = (row.eval_script || scriptOf(row))
    .split('\n')
    .map((line) =>
      line.includes(END) ? `status=$?\n${line}\necho ">>>>> Test Exit Code: $status"` : line,
    )
  const tested = pathsIn(row.test_patch).map(shellWord).join(' ')
  // A conftest.py can make any test pass. Some fixes do change one, though.
  const conftests = pathsIn(patch).some((path) => path.endsWith('conftest.py'))
    ? 'true'
    : 'find . -name conftest.py -print0'
  const testFiles = `{ printf '%s\\0' .git/config .git/hooks ${tested}; ${conftests}; }`
  grader ??= readFileSync(packageFile('tasks/formats/benchmarks/swe-bench/grade.py'), 'utf8')
  return {
    id: row.instance_id,
    instruction: `Resolve this issue in the repository at /testbed.\n\n${row.problem_statement}`,
    family: row.repo,
    image: row.image || imageOf(row),
    workdir: '/testbed',
    env: { PATH: `/opt/miniconda3/envs/testbed/bin:\${PATH}` },
    needs: ['git', 'python3', 'tar'],
    files: {},
    setup: FORGET_THE_FUTURE,
    network: true,
    tests: {
      'eval.sh': `set -uxo pipefail\n${script.join('\n')}\n`,
      'grade.py': grader,
      'wanted.json': JSON.stringify(wanted),
    },
    inputs: `${testFiles} | tar -c --ignore-failed-read --null -T - -C /tests --transform='s,^eval.sh$,.git/&,' eval.sh`,
    probe: `${testFiles} | xargs -0 rm -rf -- && tar -x && GIT_NO_REPLACE_OBJECTS=1 bash .git/eval.sh </dev/null 2>&1`,
    verify: 'python3 -I /tests/grade.py /tests/wanted.json',
    verifySeconds: SECONDS,
    ...(patch && { solution: `printf '%s\\n' ${shellWord(patch)} | git apply` }),
  }
}
