import json
import subprocess
import sys
from pathlib import Path

import pytest

NO_PRINT = """checks:
  - pattern: print($$$)
    files: ["**/*.py"]
    action: deny
    message: Use {the} logger.
"""
FILLER = "".join(f"x{n} = {n}\n" for n in range(20))


@pytest.fixture(autouse=True)
def project(repo):
    repo.rule("no-print", NO_PRINT)
    repo.rule("gen", "checks:\n  - path: gen/**")
    repo.write("old.py", f"print(1)\n{FILLER}")
    repo.write("gen/a.bin", b"\0\xff")
    repo.commit()


def found(repo, *arguments):
    done = repo.flowrail("check", "--format=json", *arguments)
    return done.returncode, [(each["path"], each["line"]) for each in json.loads(done.stdout)]


def test_whole_files_are_judged_by_default(repo):
    repo.write("src/é b.py", "\ufeffa = 1\r\nprint(a)\r\n")
    assert found(repo) == (1, [("old.py", 1), ("src/é b.py", 2)])
    assert found(repo, "src") == (1, [("src/é b.py", 2)])
    assert found(repo, "--rule", "gen") == (0, [])
    assert "old.py:1: print(1)\n  deny [no-print] Use {the}" in repo.flowrail("check").stdout


def test_staged_judges_the_index_and_follows_a_rename(repo):
    repo.git("mv", "old.py", "new.py")
    assert found(repo, "--staged") == (0, [])
    repo.write("new.py", f"print(1)\n{FILLER}print('é')\n")
    repo.git("add", "new.py")
    repo.write("new.py", "")
    assert found(repo, "--staged") == (1, [("new.py", 22)])


def test_base_judges_what_the_branch_adds(repo):
    repo.git("branch", "trunk")
    repo.write("gen/a.bin", b"\0")
    repo.commit()
    assert found(repo, "--base", "trunk") == (0, [("gen/a.bin", None)])
    repo.write("untracked.py", "print(2)")
    repo.write("old.py", "print(1)\nprint(3)\n")
    assert found(repo, "--base", "trunk")[1][1:] == [("old.py", 2), ("untracked.py", 1)]


def test_sarif(repo):
    repo.write("a b.py", "print(2)")
    run = json.loads(repo.flowrail("check", "a b.py", "--format=sarif").stdout)["runs"][0]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["no-print"]
    [result] = run["results"]
    assert (result["level"], result["message"]["text"]) == ("error", "Use {{the}} logger.")
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%20b.py"


def test_what_cannot_be_judged_does_not_pass(repo):
    unknown = repo.flowrail("check", "--base", "nowhere")
    assert (unknown.returncode, "`nowhere` is not a commit" in unknown.stderr) == (2, True)
    repo.rule("broken", "checks:\n  - regex: (")
    broken = repo.flowrail("check", "--staged")
    assert (broken.returncode, "Check 1 is off" in broken.stderr) == (2, True)


@pytest.mark.parametrize(
    ("examples", "failure"),
    [
        ("{bad: [print(1)], good: ['log(1)']}", ""),
        ("\n  bad:\n    - x: int = print(1)\n    - |\n      if a:\n        - print(1)", ""),
        ("{bad: [print(1), 'log(1)']}", "No check catches the bad example `log(1)`"),
        ("{bad: [print(1)], good: [print(2)]}", "catches the good example `print(2)`"),
        ("{good: ['log(1)']}", "catches no bad example"),
        ("{wrong: [print(1)]}", "two lists"),
    ],
)
def test_a_rules_examples_are_run(repo, examples, failure):
    repo.rule("no-print", f"{NO_PRINT}examples: {examples}")
    done = repo.flowrail("rules", "test")
    assert done.returncode == bool(failure)
    assert (failure or "passed    no-print") in done.stdout


def test_many_files_are_shared_among_workers_that_import_nothing_of_the_repository(repo):
    repo.rule("todo", "checks:\n  - regex: TODO")
    repo.write("signal.py", "open('imported', 'w')")
    for number in range(450):
        repo.write(f"src/{number:03}.ts", "let a: string // TODO" if number % 100 == 0 else "a()")
    script = Path(sys.executable).with_name("flowrail")
    done = subprocess.run(
        [script, "check", "src", "--format=json"], cwd=repo.root, capture_output=True
    )
    assert [found["path"] for found in json.loads(done.stdout)] == [
        f"src/{n}00.ts" for n in range(5)
    ]
    assert not (repo / "imported").exists()
