"""In a large repository, no tool call but the first waits for `git status`."""

import threading
import time

import pytest

from flowrail.engine import surveys
from flowrail.git import Git
from tests.support import eventually

NO_PRINT = "checks:\n  - pattern: print($X)\n    language: py\n    action: warn"


@pytest.fixture
def git_may_answer(monkeypatch):
    gate, changes = threading.Event(), Git.changes
    monkeypatch.setattr(surveys, "LARGE_BYTES", 0)
    monkeypatch.setattr(surveys, "CLOCK_GRAIN_NS", 20_000_000)
    monkeypatch.setattr(Git, "changes", lambda *given: gate.wait(30) and changes(*given))
    gate.set()
    yield gate
    gate.set()


@pytest.fixture
def large(repo, chat, git_may_answer):
    """A session that has had its first survey."""
    repo.rule("quiet", NO_PRINT)
    for name in "a/one.py", "b/two.py", "c/three.py", "d/dirty.py":
        repo.write(name, "x = 1\n")
    repo.commit()
    repo.write("d/dirty.py", "print(0)\n")
    chat.bash("mytool")
    chat.end_batch()
    assert chat.send("Stop").raw == {}
    git_may_answer.clear()
    return chat


def lock(chat, git_may_answer):
    git_may_answer.set()
    chat.reach("planning").bash("pytest")
    chat.end_batch()
    chat.send("Stop")
    git_may_answer.clear()


def test_a_change_is_told_once_with_a_later_call(repo, large, git_may_answer):
    lock(large, git_may_answer)
    large.bash("pytest")
    repo.write("a/one.py", "x = 2\n")
    repo.write("d/dirty.py", "x = 1\n")
    (repo / "b/two.py").unlink()
    assert large.end_batch().raw == large.bash("ls").raw == {}
    git_may_answer.set()
    said = eventually(lambda: large.bash("ls").context)
    assert "`pytest` ran: a/one.py, b/two.py (deleted), d/dirty.py." in said
    assert large.end_batch().raw == large.send("Stop").raw == {}


def test_the_end_of_a_turn_waits_and_the_agent_hears_afterwards(repo, large, git_may_answer):
    lock(large, git_may_answer)
    large.bash("pytest")
    repo.write("a/one.py", "x = 2\n")
    large.end_batch()
    threading.Timer(0.1, git_may_answer.set).start()
    assert "a/one.py" in large.send("Stop").notice
    assert "a/one.py" in large.prompt("Well?").context


def test_what_the_user_did_since_the_last_survey_is_not_blamed_on_a_command(
    repo, large, git_may_answer, tmp_path
):
    lock(large, git_may_answer)
    repo.write("a/one.py", "x = 2\n")
    repo.write("d/dirty.py", "x = 1\n")
    (tmp_path / "made/old.txt").parent.mkdir()
    (tmp_path / "made/old.txt").touch()
    time.sleep(0.05)
    large.bash("pytest")
    (tmp_path / "made").rename(repo / "made")
    large.end_batch()
    git_may_answer.set()
    assert "ran: made/old.txt (untracked)." in large.send("Stop").notice


def test_staging_is_a_change_too(repo, large, git_may_answer):
    lock(large, git_may_answer)
    time.sleep(0.05)
    large.bash("pytest")
    repo.git("add", "d/dirty.py")
    large.end_batch()
    git_may_answer.set()
    assert "ran: d/dirty.py." in large.send("Stop").notice


def test_the_main_agent_hears_for_a_subagent_that_has_ended(repo, large, git_may_answer):
    lock(large, git_may_answer)
    helper = large.subagent()
    helper.engine = large.engine
    helper.bash("pytest")
    repo.write("a/one.py", "x = 2\n")
    assert "a/one.py" not in helper.end_batch().context
    git_may_answer.set()
    assert "a/one.py" in eventually(lambda: large.end_batch().context)
    assert large.send("Stop").raw == {}


def test_checks_blame_a_command_only_for_what_it_added(repo, large, git_may_answer):
    assert large.write("b/two.py", "print(1)\n").checks == ["quiet"]
    repo.write("b/two.py", "print(1)\n")
    large.end_batch()
    large.bash("mytool")
    repo.write("a/one.py", "print(2)\n")
    repo.write("b/two.py", "print(1)\nprint(3)\n")
    repo.write("d/dirty.py", "print(0)\nx = 2\n")
    at_once = large.end_batch().notice
    large.bash("mytool again")
    repo.write("c/three.py", "print(4)\n")
    repo.write("d/dirty.py", "print(0)\nprint(5)\n")
    at_once += large.end_batch().notice
    git_may_answer.set()
    told = at_once + large.send("Stop").notice
    assert [told.count(f"print({number})") for number in range(6)] == [0, 0, 1, 1, 1, 1]


def test_a_late_answer_does_not_end_the_watch_on_a_later_call(repo, large, git_may_answer):
    large.bash("mytool")
    large.end_batch()
    large.bash("sed -i s/x/y/ a/one.py")
    git_may_answer.set()
    time.sleep(0.2)
    large.bash("ls")
    repo.write("a/one.py", "print(1)\n")
    assert "a/one.py:1" in large.end_batch().notice
