import json
import subprocess
import sys

import pytest

from rig.model import text, tool
from tests.support import dynamic_rules

TASKS = """
- id: greet
  prompt: Write the greeting
  assertions:
    - {type: must-contain, value: HELLO}
    - {type: must-not-contain, value: old line}
    - {type: must-mention-tool, value: echo}
  gatePatterns: [{category: hedging, pattern: may+be}]
"""


@pytest.fixture
def evaluate(client, repo, tmp_path):
    repo.write("a.txt", "old line\n")
    repo.commit()
    repo.rule("greeting", "keywords: greeting\nchecks:\n  - regex: TODO")
    (tasks := tmp_path / "tasks.yaml").write_text(TASKS)

    def run(*options):
        command = [sys.executable, "-m", "flowrail", "eval", str(tasks), *options]
        return subprocess.run(
            command, cwd=repo.root, env=client.env, input="", capture_output=True, text=True
        )

    return run


def test_it_states_the_number_of_runs_and_waits(evaluate, model):
    done = evaluate()
    assert done.stderr.startswith("This makes 6 model runs")
    assert (done.returncode, model.received()) == (1, [])


def test_each_side_runs_in_a_worktree_of_its_own(evaluate, model, repo):
    status = repo.git("status", "--short")
    for line, answer in ("TODO", "maybe"), ("hello", "Done"), ("hello", "Done"), ("hello", "Done"):
        model.will(
            tool("Bash", command=f"git branch mine && echo {line} >> a.txt"),
            text(answer, input_tokens=100),
        )
    done = evaluate("--runs=2", "--yes", "--json", "--", "--allowedTools=Bash")
    assert done.returncode == 0, done.stderr
    sent = [dynamic_rules(request.text) for request in model.received()[::2]]
    assert sent == [[], ["greeting"], ["greeting"], []]
    result = json.loads(done.stdout)
    assert result["runs"][0]["violations"] == ["greeting: a.txt:2: TODO", "may+be"]
    assert result["runs"][0]["failed_assertions"] == ["must-contain HELLO"]
    _, violations, tokens = result["comparisons"]
    assert (violations["difference"], violations["standard_error"]) == (-1, pytest.approx(1))
    assert tokens["with_rules"]["mean"] == 112
    assert (repo.git("status", "--short"), repo.git("branch").count("\n")) == (status, 1)


def test_a_failed_run_is_named_and_not_counted(evaluate, model):
    model.will(tool("Bash", command="ls"))
    done = evaluate("--runs=2", "--yes", "--", "--max-turns=1")
    assert "[1/4] greet, without the rules: failed" in done.stderr
    assert "(one run)" in done.stdout
    assert (done.returncode, "1 failed, and are not counted" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("- id: a", "task 1: `prompt` must be text"),
        ("- {prompt: a, asertions: []}", "Did you mean `assertions`?"),
        ("- {prompt: a, assertions: [{type: has, value: b}]}", "`has` is not an assertion"),
        ("- {prompt: a, gatePatterns: [{pattern: (}]}", "regex is not valid"),
        ("tasks: []", "holds no task"),
        ("- [", "line 1"),
    ],
)
def test_a_faulty_task_file_stops_it_before_any_run(repo, content, message):
    repo.write("tasks.yaml", content)
    assert message in repo.flowrail("eval", "tasks.yaml", "--yes").stderr
