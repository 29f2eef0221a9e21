/** Small samples in the layouts of the polyglot benchmark and of QuixBugs, written for these tests. */
import { Record } from 'effect'

/** The files of the exercise `double`. Each argument maps paths to their text. */
const exercise = (language, solution, test, example, more = {}) =>
  Record.mapKeys(
    {
      '.docs/instructions.md': '# Instructions\n\nDouble a number.\n',
      '.docs/instructions.append.md': 'It may be negative.\n',
      '.approaches/introduction.md': 'SPOILER: add it to itself.\n',
      '.meta/config.json': JSON.stringify({
        files: Record.map({ solution, test, example }, (files) => Object.keys(files)),
      }),
      ...solution,
      ...test,
      ...example,
      ...more,
    },
    (path) => `${language}/exercises/practice/double/${path}`,
  )

const inJava = (value) => `class Twice { static int of(int n) { return ${value}; } }\n`

/** Each stub passes the first test, so only a test that Exercism leaves switched off can fail it. */
export const POLYGLOT = {
  python: exercise(
    'python',
    { 'double.py': 'def double(n): return 0\n' },
    { 'double_test.py': 'from double import *\ndef test(): assert double(21) == 42\n' },
    { '.meta/example.py': 'def double(n): return n + n  # SPOILER\n' },
  ),
  go: exercise(
    'go',
    { 'double.go': 'package double\nfunc Of(n int) int { return 0 }\n' },
    {
      'double_test.go':
        'package double\nimport "testing"\nfunc TestOf(t *testing.T) { if Of(21) != want { t.Fail() } }\n',
    },
    { '.meta/example.go': 'package double\nfunc Of(n int) int { return n + n } // SPOILER\n' },
    { 'go.mod': 'module double\ngo 1.18\n', 'cases_test.go': 'package double\nconst want = 42\n' },
  ),
  rust: exercise(
    'rust',
    {
      'src/lib.rs': 'pub fn of(_: i32) -> i32 { 0 }\n',
      'Cargo.toml': '[package]\nname = "double"\nversion = "1.0.0"\nedition = "2021"\n',
    },
    {
      'tests/double.rs':
        '#[test] fn zero() { assert_eq!(double::of(0), 0) }\n#[test] #[ignore] fn more() { assert_eq!(double::of(21), 42) }\n',
    },
    { '.meta/example.rs': 'pub fn of(n: i32) -> i32 { n + n } // SPOILER\n' },
  ),
  cpp: exercise(
    'cpp',
    { 'double.cpp': '#include "double.h"\n', 'double.h': 'inline int twice(int) { return 0; }\n' },
    {
      'double_test.cpp':
        '#include "double.h"\n#include "test/catch.hpp"\nbool run() { return twice(0) == 0\n#ifdef EXERCISM_RUN_ALL_TESTS\n&& twice(21) == 42\n#endif\n; }\n',
    },
    { '.meta/example.h': 'inline int twice(int n) { return n + n; } // SPOILER\n' },
    {
      'test/catch.hpp': '#include <cstdio>\nbool run();\n',
      'test/tests-main.cpp':
        '#include "catch.hpp"\nint main() { return !run() || puts("All tests passed") < 0; }\n',
    },
  ),
  javascript: exercise(
    'javascript',
    { 'double.js': 'module.exports = () => 0\n' },
    {
      'double.spec.js':
        "const double = require('./double')\ntest('zero', () => expect(double(0)).toBe(0))\nxtest('more', () => expect(double(21)).toBe(42))\n",
    },
    { '.meta/proof.ci.js': 'module.exports = (n) => n + n // SPOILER\n' },
    { 'package.json': '{ "devDependencies": { "jest": "^29.7.0", "eslint": "^8.49.0" } }' },
  ),
  java: exercise(
    'java',
    { 'src/main/java/Twice.java': inJava('0') },
    {
      'src/test/java/TwiceTest.java': `import org.junit.jupiter.api.*;
class TwiceTest {
  @Test void zero() { Assertions.assertEquals(0, Twice.of(0)); }
  @Disabled("Remove to run test")
  @Test void more() { Assertions.assertEquals(42, Twice.of(21)); }
}`,
    },
    {
      '.meta/src/reference/java/Twice.java': inJava('n * Factor.TWO'),
      '.meta/src/reference/java/Factor.java': 'class Factor { static int TWO = 2; } // SPOILER\n',
    },
    { 'build.gradle': 'testImplementation platform("org.junit:junit-bom:5.10.0")\n' },
  ),
}

const halvings = (step) => `def halvings(n):
    count = 0
    while n > 1: n, count = ${step}, count + 1
    return count
`
const javaHalvings = (home, step) => `package ${home};
public class HALVINGS { public static int of(int n) { int count = 0; for (; n > 1; n = ${step}) count++; return count; } }
`

/** Its defect loops for ever. */
export const QUIXBUGS = {
  'conftest.py': '',
  'python_programs/halvings.py': `${halvings('n // 1')}\n"""\nHow often n can be halved.\n"""\n`,
  'correct_python_programs/halvings.py': halvings('n // 2'),
  'python_testcases/test_halvings.py':
    'from python_programs.halvings import *\ndef test(): assert halvings(8) == 3\n',
  'java_programs/HALVINGS.java': javaHalvings('java_programs', 'n / 1'),
  'correct_java_programs/HALVINGS.java': javaHalvings('correct_java_programs', 'n / 2'),
  'java_testcases/junit/HALVINGS_TEST.java': `package java_testcases.junit;
public class HALVINGS_TEST { @org.junit.Test public void test() { org.junit.Assert.assertEquals(3, java_programs.HALVINGS.of(8)); } }
`,
}
