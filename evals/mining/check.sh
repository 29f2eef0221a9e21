# Judges a task that was mined from a repository's history. Beside it lie the commit's test `files`,
# the `pattern` that tells a test's path, and the names of the tests that `must-pass`.
#   check.sh list COMMAND      prints the names of the tests that pass
#   check.sh verify COMMAND    passes if those that must pass are among them
mode=$1 command=$2 here=$(dirname "$0") scratch=$(mktemp -d)
export TEST_REPORT=$scratch/report

# The commit's tests take the place of the agent's, which may be weaker or clash with them.
restore_tests() {
  git ls-files -z --cached --others --exclude-standard --exclude=node_modules 2>/dev/null |
    grep -zEf "$here/pattern" | xargs -0 rm -f -- 2>/dev/null
  cp -Rf "$here/files/." .
}

# These variables reach pytest and Go through any wrapper. With CI set, no snapshot is written.
run_tests() {
  PYTEST_ADDOPTS="$PYTEST_ADDOPTS --junitxml=$TEST_REPORT --continue-on-collection-errors" \
    GOFLAGS="$GOFLAGS -json -count=1" CI=true bash -c "$command" >"$scratch/output" 2>&1 </dev/null
}

# Each reader prints lines of "pass NAME" and "fail NAME". A skipped test has not passed.
read_junit() {
  awk 'function attribute(key) {
      if (!match($0, "[ \t\n]" key "=\"[^\"]*")) return ""
      return substr($0, RSTART + length(key) + 3, RLENGTH - length(key) - 3)
    }
    BEGIN { RS = "<" }
    /^testcase[ \t\n]/ {
      name = attribute("classname") " > " attribute("name")
      gsub(/[\r\n]/, " ", name)
      print "pass " name
    }
    /^(failure|error|skipped)[ \t\n\/>]/ { print "fail " name }' "$TEST_REPORT" |
    sed "s/&gt;/>/g; s/&lt;/</g; s/&quot;/\"/g; s/&apos;/'/g; s/&amp;/\&/g"
}

read_jest() {
  node -e 'const { testResults } = JSON.parse(fs.readFileSync(process.env.TEST_REPORT, "utf8"))
    for (const { name, assertionResults } of testResults)
      for (const { status, ancestorTitles, title } of assertionResults) {
        const test = [path.relative("/app", name), ...ancestorTitles, title].join(" > ")
        console.log(status === "passed" ? "pass" : "fail", test.replace(/[\r\n]/g, " "))
      }'
}

read_go() {
  sed -nE 's/^\{.*"Action":"(pass|fail|skip)","Package":"([^"]*)","Test":"(([^"\\]|\\.)*)".*/\1 \2 > \3/p' \
    "$scratch/output"
}

restore_tests || exit 1
run_tests
status=$?
tail -c 4000 "$scratch/output" >&2

export LC_ALL=C
case $(head -c 1 "$TEST_REPORT" 2>/dev/null) in
  '<') read_junit ;;
  '{') read_jest ;;
  *) read_go ;;
esac >"$scratch/results"
# Where a runner names no tests, the whole command is one.
[ -s "$scratch/results" ] || [ $status != 0 ] || echo 'pass the test command' >"$scratch/results"
awk '{ name = substr($0, 6); if ($1 == "pass") passed[name]; else failed[name] }
  END { for (name in passed) if (!(name in failed)) print name }' "$scratch/results" |
  sort >"$scratch/passed"

[ "$mode" = list ] && exec cat "$scratch/passed"
sort "$here/must-pass" | comm -23 - "$scratch/passed" | sed 's/^/Did not pass: /' >"$scratch/missing"
cat "$scratch/missing"
[ -s "$scratch/passed" ] && [ ! -s "$scratch/missing" ]
