"""Grades the log on stdin as SWE-bench's harness does. It runs on an image's own Python, 3.5 or later.

The rows' test names are whatever the harness's parsers made of a log, so each parser here must
read a line as they do, oddities and all. A parser gives (name, status), and the last one counts.
"""
import io
import json
import re
import sys

STATUSES = ("PASSED", "FAILED", "SKIPPED", "ERROR", "XFAIL")
GOOD = {"PASSED", "XFAIL"}
BAD = {"FAILED", "ERROR"}
START, END = ">>>>> Start Test Output", ">>>>> End Test Output"
GAVE_UP = r">>>>> (Patch Apply Failed|Reset Failed|Tests Errored|Tests Timed Out)"


def is_result(words):
    """`SKIPPED [3] file.py` counts tests, and names none."""
    return len(words) > 1 and not (words[0] == "SKIPPED" and re.fullmatch(r"\[\d+\]", words[1]))


def pytest(log):
    for line in log.split("\n"):
        words = (line.replace(" - ", " ") if line.startswith("FAILED") else line).split()
        if line.startswith(STATUSES) and is_result(words):
            yield words[1], words[0]


def pytest_options(log):
    """Of a parameter that is an absolute path, only the last part is kept."""
    for name, status in pytest(log):
        parts = re.match(r"(.*?)\[(.*)\]", name)
        if parts:
            test, parameter = parts.groups()
            if re.fullmatch(r"/(?!/)[^*]*", parameter):
                parameter = parameter[parameter.rindex("/") :]
            name = "%s[%s]" % (test, parameter)
        yield name, status


def pytest_v2(log):
    """Names keep their spaces, colours are dropped, and the status may also end the line."""
    for coloured in log.split("\n"):
        line = re.sub(r"\[\d+m|[\x01-\x1f]", "", coloured)
        words = (line.partition(" - ")[0] if line.startswith("FAILED") else line).split()
        if line.startswith(STATUSES):
            if is_result(words):
                yield " ".join(words[1:]), words[0]
        elif line.endswith(STATUSES) and len(words) > 1:
            yield " ".join(words[:-1]), words[-1]


def matplotlib(log):
    return pytest(log.replace("MouseButton.LEFT", "1").replace("MouseButton.RIGHT", "3"))


def seaborn(log):
    for line in log.split("\n"):
        first, second = (line.split() + [None, None])[:2]
        if second and line.startswith("FAILED"):
            yield second, "FAILED"
        elif " PASSED " in line:
            if second == "PASSED":
                yield first, "PASSED"
        elif second and line.startswith("PASSED"):
            yield second, "PASSED"


def sympy(log):
    for file, test in re.findall(r" (.*)\.py:(.*) ", log):
        yield "%s.py:%s" % (file, test), "FAILED"
    endings = {" ok": "PASSED", " F": "FAILED", " E": "ERROR"}
    for line in map(str.strip, log.split("\n")):
        for ending, status in endings.items():
            if line.startswith("test_") and line.endswith(ending):
                yield line.split()[0], status


# What Django may print between a test's name and its "ok".
INTERRUPTIONS = [
    r"Testing against Django installed in [\s\S]*? silenced\)\.",
    r"Internal Server Error: /.*/",
    r"System check identified no issues \(0 silenced\)",
]


def django(log):
    started = None
    for line in map(str.strip, log.split("\n")):
        if "--version is equivalent to version" in line:
            yield "--version is equivalent to version", "PASSED"
        if " ... " in line:
            started = line.partition(" ... ")[0]
        if line.endswith((" ... ok", " ... OK", " ...  OK")):
            line = re.sub(r"^Applying sites\.0002_alter_domain_unique\.{3}(?=test_no_migrations)", "", line)
            yield line.rpartition(" ... ")[0], "PASSED"
        if " ... skipped" in line:
            yield line.partition(" ... skipped")[0], "SKIPPED"
        for word, status in ("FAIL", "FAILED"), ("ERROR", "ERROR"):
            if line.endswith(" ... " + word):
                yield line.partition(" ... " + word)[0], status
            if line.startswith(word + ":") and len(line.split()) > 1:
                yield line.split()[1], status
        if line.startswith("ok") and started is not None:
            yield started, "PASSED"
    for interruption in INTERRUPTIONS:
        for name in re.findall(r"(?m)^(.*?)\s\.\.\.\s%s\nok$" % interruption, log):
            yield name, "PASSED"


def status_of(name, results):
    """Some rows' names are cut off inside a parameter. They stand for the tests that begin so, if those agree."""
    if name in results or name.count("[") <= name.count("]"):
        return results.get(name, "MISSING")
    statuses = [status for other, status in results.items() if other.startswith(name)]
    return statuses[0] if len({status in GOOD for status in statuses}) == 1 else "MISSING"


def complaints(log, wanted):
    if START not in log or END not in log or re.search(GAVE_UP, log):
        return ["The tests did not run:", log[-2000:]]
    parse = globals()[wanted["parser"]]
    output = log.split(START)[1].split(END)[0]
    results = dict(parse(output)) or dict(parse(log))
    if not results:
        return ["No test has a result:", output[-2000:]]
    exited = re.search(r">>>>> Test Exit Code:\s*(-?\d+)", log)
    if exited and int(exited.group(1)) and BAD.isdisjoint(results.values()):
        return ["The tests ended with status %s, though the log shows no failure." % exited.group(1)]
    return [
        "%s: %s %s" % (kind, status_of(name, results), name)
        for kind, bad in (("FAIL_TO_PASS", BAD | {"MISSING", "SKIPPED"}), ("PASS_TO_PASS", BAD | {"MISSING"}))
        for name in wanted[kind]
        if status_of(name, results) in bad
    ]


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        found = complaints(io.TextIOWrapper(sys.stdin.buffer, "utf-8", "replace").read(), json.load(file))
    sys.stdout.buffer.write("\n".join(found or ["Resolved."]).encode("utf-8", "replace"))
    sys.exit(bool(found))
