/** How each language's tests are run with no network. Their libraries are installed once, in the home folder. */
import { writeFileCommand } from '../../../../trajectories/base/shell-word.ts'
import { WARM_GO } from '../../warm-go.ts'
import type { Runner } from './exercise.ts'

export const PYTEST: Runner = {
  needs: ['python3', 'pytest'],
  // The user's own plugins would change what runs.
  command: 'PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONPATH=. pytest -q --tb=short',
  success: '^[0-9]+ passed',
}

export const GO_TEST: Runner = {
  needs: ['go'],
  install: WARM_GO,
  command: 'go test -v ./...',
  success: '^PASS$',
}

/** `folder` has Catch's header and its `main`, which takes far longer to compile than any exercise. */
export const catch2 = (folder: string): Runner => ({
  needs: ['g++'],
  installFolder: folder,
  install: `mkdir ~/catch; cp -R /setup ~/catch/test; cd ~/catch
g++ -std=c++17 -c test/tests-main.cpp -o main.o`,
  // Where TBB is installed, <execution> needs it. With no limit on the stack, a thread gets 2 MB and
  // not 8, so that a test's thousand threads fit in the sandbox's memory.
  command: `tbb=$(g++ -print-file-name=libtbb.so); [ -e "$tbb" ] || tbb=
g++ -std=c++17 -Wall -Wextra -Wpedantic -Werror -pthread -DEXERCISM_RUN_ALL_TESTS \\
  -I ~/catch *.cpp ~/catch/main.o $tbb -o tests
ulimit -s hard; ./tests`,
  success: '^All tests passed',
})

export function cargoTest(dependencies: string[]): Runner {
  const manifest = ['[package]', 'name = "fetch"', 'version = "0.0.0"', 'edition = "2021"']
  const fetch = `cd "$(mktemp -d)"; mkdir src; touch src/lib.rs
${writeFileCommand('Cargo.toml', [...manifest, ...dependencies].join('\n'))}
cargo fetch; rm -r "$PWD"`
  return {
    needs: ['cargo', 'cc'],
    // The user's own is read-only.
    env: { CARGO_HOME: `\${HOME}/.cargo` },
    ...(dependencies.length > 0 && { install: fetch }),
    command: 'cargo test --offline -- --include-ignored',
    success: '^test result: ok. [1-9]',
  }
}

export const jest = (packages: Record<string, string>): Runner => ({
  needs: ['node', 'npm'],
  env: { PATH: `\${HOME}/node_modules/.bin:\${PATH}`, NODE_PATH: `\${HOME}/node_modules` },
  // Node alone does not trust the machine's certificates, which a proxy may need.
  install: `cd; ${writeFileCommand('package.json', JSON.stringify({ dependencies: packages }))}
NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt npm install --ignore-scripts --no-audit
rm -rf package.json package-lock.json .npm`,
  command: 'jest --runInBand --no-watchman',
  success: '^Tests: .* passed',
})

/** Short runs are quicker without the optimising compiler. */
const JVM = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Xmx1g']

/** `libraries` are Maven coordinates, `group:artifact:version`. `main` is a class, with its arguments. */
function java(libraries: string[], main: string, success: string): Runner {
  const dependencies = libraries.map((library) => {
    const [group, artifact, version] = library.split(':')
    return `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version></dependency>`
  })
  const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>tests</groupId><artifactId>jars</artifactId><version>0</version><dependencies>${dependencies.join('')}</dependencies></project>`
  return {
    needs: ['java', 'javac', 'mvn'],
    install: `cd "$(mktemp -d)"; ${writeFileCommand('pom.xml', pom)}
mvn -B -q -Dmaven.repo.local=repository dependency:copy-dependencies -DoutputDirectory="$HOME/jars"
rm -r "$PWD"`,
    // The libraries come first, so that no class of the agent's can stand in for one of theirs.
    command: `javac ${JVM.map((flag) => `-J${flag}`).join(' ')} -proc:none -encoding UTF-8 -cp "$HOME/jars/*" -d classes $(find . -name '*.java')
java ${JVM.join(' ')} -ea -cp "$HOME/jars/*:classes" ${main}`,
    success,
  }
}

export const junit4 = (testClass: string): Runner =>
  java(['junit:junit:4.12'], `org.junit.runner.JUnitCore ${testClass}`, '^OK \\([1-9]')

/** The platform that goes with JUnit 5.x is 1.x. */
export const junit5 = (version: string, libraries: string[]): Runner =>
  java(
    [
      `org.junit.jupiter:junit-jupiter:${version}`,
      `org.junit.platform:junit-platform-console:${version.replace(/^5/, '1')}`,
      ...libraries,
    ],
    'org.junit.platform.console.ConsoleLauncher --scan-classpath classes --details summary --disable-ansi-colors',
    ' [1-9][0-9]* tests successful',
  )
