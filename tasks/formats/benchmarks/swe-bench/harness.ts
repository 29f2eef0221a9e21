/** What SWE-bench's harness knew of each project, until version 5 put that into the rows. */
import { shellWord } from '../../../../trajectories/base/shell-word.ts'

export interface Instance {
  instance_id: string
  repo: string
  version: string
  test_patch: string
  log_parser?: string
}

const START = '>>>>> Start Test Output'
export const END = '>>>>> End Test Output'

/** The parsers of `grade.py`, each with its projects, and with the harness's other names for it. */
const PARSERS: Record<string, Record<string, string>> = {
  pytest: {
    'marshmallow-code/marshmallow': 'marshmallow',
    'pallets/flask': 'flask',
    'pvlib/pvlib-python': 'pvlib',
    'pydata/xarray': 'xarray',
    'pylint-dev/astroid': 'astroid',
    'pytest-dev/pytest': 'pytest',
    'pyvista/pyvista': 'pyvista',
    'sqlfluff/sqlfluff': 'sqlfluff',
  },
  pytest_options: {
    'psf/requests': 'requests',
    'pydicom/pydicom': 'pydicom',
    'pylint-dev/pylint': 'pylint',
  },
  pytest_v2: {
    'astropy/astropy': 'astropy',
    'scikit-learn/scikit-learn': 'scikit',
    'sphinx-doc/sphinx': 'sphinx',
  },
  django: { 'django/django': 'django' },
  matplotlib: { 'matplotlib/matplotlib': 'matplotlib' },
  seaborn: { 'mwaskom/seaborn': 'seaborn' },
  sympy: { 'sympy/sympy': 'sympy' },
}

export function parserOf({ repo, log_parser }: Instance): string {
  const [parser] =
    Object.entries(PARSERS).find(([own, projects]) =>
      log_parser
        ? [own, ...Object.values(projects)].some((name) => log_parser === `parse_log_${name}`)
        : Object.hasOwn(projects, repo),
    ) ?? []
  if (parser) return parser
  throw new Error(
    log_parser
      ? `"log_parser": ${log_parser} is not supported; only those of SWE-bench's Python projects are`
      : `${repo} is none of SWE-bench's Python projects; give the row "image", "eval_script" and "log_parser"`,
  )
}

/** As the harness names those that it publishes. */
export const imageOf = ({ instance_id }: Instance): string =>
  `swebench/sweb.eval.x86_64.${instance_id.toLowerCase().replaceAll('__', '_1776_')}:latest`

const headersOf = (patch: string): RegExpExecArray[] => [
  ...patch.matchAll(/^diff --git a\/(.*) b\/(.*)/gm),
]

/** Those before the patch, and those after it. */
export const pathsIn = (patch: string): string[] => [
  ...new Set(headersOf(patch).flatMap((header) => header.slice(1))),
]

export const scriptOf = (instance: Instance): string =>
  [
    'source /opt/miniconda3/bin/activate',
    'conda activate testbed',
    'cd /testbed',
    `printf '%s\\n' ${shellWord(instance.test_patch)} | git apply -v`,
    `: '${START}'`,
    testCommand(instance),
    `: '${END}'`,
  ].join('\n')

const DATA = /(\.(json|png|txt|md|jpe?g|pkl|ya?ml|toml)|csv)$/

function testCommand({ repo, version, test_patch }: Instance): string {
  const files = headersOf(test_patch)
    .map(([, , path = '']) => path)
    .filter((path) => !DATA.test(path))
  const run = (command: string, names = files): string =>
    [command, ...names.map(shellWord)].join(' ')
  switch (repo) {
    case 'django/django':
      return run(
        `./tests/runtests.py --verbosity 2${version === '1.9' ? '' : ' --settings=test_sqlite --parallel 1'}`,
        files.map((path) => path.replace(/^tests\/|\.py$/g, '').replaceAll('/', '.')),
      )
    case 'sympy/sympy':
      return run("PYTHONWARNINGS='ignore::UserWarning,ignore::SyntaxWarning' bin/test -C --verbose")
    case 'sphinx-doc/sphinx':
      return run('tox --current-env -epy39 -v --')
    case 'mwaskom/seaborn':
      return run('pytest --no-header -rA')
    default:
      return repo === 'astropy/astropy' && Number(version) < 2
        ? run('pytest -rA -vv -o console_output_style=classic --tb=no')
        : run('pytest -rA')
  }
}
