"""What the engine does around a shell command, other than judge it."""

import pytest

from tests.support import Conversation

PATCH = "git apply <<E\n--- a/db/1.sql\n+++ b/db/1.sql\nE"


@pytest.mark.parametrize(
    "command", ["cd db && head -5 1.sql | wc", "cat db/*", "git show a:db/1.sql"]
)
def test_paths_that_a_command_reads_select_rules(repo, chat, command):
    repo.write("db/1.sql", "a")
    repo.rule("sql", "patterns: db/**/*.sql")
    assert chat.bash("echo db/1.sql").rules == []
    said = chat.bash(command)
    assert (said.decision, said.rules) == ("pass", ["sql"])


@pytest.mark.parametrize("command", ["cat > db/2.sql <<E\nx\nE", "sed -i s/a/b/ db/*", PATCH])
@pytest.mark.parametrize("resident", [True, False])
def test_a_shell_write_gets_its_rules_first(repo, command, resident):
    repo.rule("sql", "patterns: db/**/*.sql")
    repo.write("db/1.sql", "a")
    chat = Conversation(repo, resident=resident)
    said = chat.bash(command)
    assert (said.checks, said.rules) == (["rules-first"], ["sql"])
    if resident:
        chat.end_batch()
    assert chat.bash(command).decision == "pass"


@pytest.fixture
def planning(repo, chat):
    for name in "same.py", "edited.py", "dirty.py", "gone.py":
        repo.write(name, "a")
    repo.write(".gitignore", "*.log")
    repo.commit()
    repo.write("dirty.py", "b")
    return chat.reach("planning")


def test_what_project_code_changed_is_told_and_left(repo, planning):
    planning.bash("pytest -q")
    for name in "edited.py", "dirty.py", "new.py", "run.log", ".flow/login.md":
        repo.write(name, "changed")
    (repo / "gone.py").unlink()
    said = planning.end_batch()
    news = "while `pytest -q` ran: dirty.py, edited.py, gone.py (deleted), new.py (untracked)."
    assert news in said.notice
    assert news in said.context
    assert (repo / "edited.py").read_text() == "changed"
    repo.write("same.py", "the user's own edit")
    assert planning.end_batch().raw == {}


def test_nothing_is_said_without_a_change_or_project_code_or_a_lock(repo, planning):
    planning.bash("pytest")
    assert planning.end_batch().raw == {}
    free = Conversation(repo, "s2")
    for chat, command in (planning, "ls"), (free, "pytest"):
        chat.bash(command)
        repo.write("same.py", command)
        assert chat.end_batch().notice == ""


def test_a_background_command_is_watched_until_the_next_prompt(repo, planning):
    planning.tool("Bash", command="pytest", run_in_background=True)
    planning.end_batch()
    repo.commit()
    assert "HEAD or the tags" in planning.prompt("well?").notice
    repo.write("same.py", "b")
    assert planning.prompt("and now?").notice == ""


def test_a_repository_without_a_commit_is_watched_too(repo, chat):
    chat.reach("planning").bash("pytest")
    repo.write("new.py", "a")
    assert "ran: new.py (untracked)." in chat.end_batch().notice


def test_another_worktree_is_watched_too(repo, planning, tmp_path):
    repo.git("worktree", "add", str(tmp_path / "tree"))
    planning.bash(f"cd {tmp_path}/tree && pytest")
    (tmp_path / "tree/same.py").write_text("b")
    assert "tree/same.py" in planning.end_batch().notice


def test_without_the_engine_the_next_event_tells(repo, planning):
    backstop = Conversation(repo, resident=False)
    backstop.bash("pytest")
    backstop.bash("ls")
    repo.write("same.py", "b")
    assert "same.py" in backstop.bash("ls").notice
