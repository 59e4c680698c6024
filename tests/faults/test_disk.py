"""Files that cannot be written, or are gone."""

import os
import resource
import shutil
import tempfile
from pathlib import Path

import pytest

from flowrail.engine import standing
from flowrail.engine.workspace import Workspace
from flowrail.journal.verify import verify
from flowrail.storage import create_text
from tests.faults.support import forked, notices
from tests.support import PLAN, Conversation, Repo

NOBODY = 65534


def on_a_full_disk(work, room=0):
    """The kernel fails every write past that size, as it does when no block is free."""

    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        return work()

    return forked(limited)()


@pytest.mark.parametrize("resident", [True, False])
@pytest.mark.parametrize("phase", ["planned", "implementing"])
def test_a_full_disk_keeps_the_lock_and_the_guards_and_is_told_once(repo, chat, phase, resident):
    before = chat.reach(phase).entry

    def work():
        def hook():
            return chat if resident else Conversation(repo, resident=False)

        return hook().prompt("go"), hook().write("a.py"), hook().bash("git push -f origin main")

    _, write, push = replies = on_a_full_disk(work)
    assert (write.denied, push.decision != "pass") == (phase == "planned", True)
    [notice] = notices(replies)
    assert "File too large" in notice
    assert chat.entry == before
    assert not list(repo.root.parent.rglob("*.tmp"))


def test_a_command_on_a_full_disk_says_where_the_session_stands(chat):
    chat.reach("implementing")
    said = on_a_full_disk(lambda: chat.command("lock"))
    assert said.blocked
    assert "File too large. The phase is implementing, and writes are unlocked." in said.reason


def test_a_rule_that_met_a_full_disk_is_sent_once_there_is_room(repo, chat):
    repo.rule("sql", "patterns: '*.sql'")
    assert on_a_full_disk(lambda: chat.read("a.sql")).rules == []
    assert chat.read("a.sql").rules == ["sql"]


def test_a_journal_that_fills_the_disk_is_told_once_and_mends_itself(repo, chat):
    for _ in range(20):
        chat.read("a.py")
    journal = Workspace.around(repo.root).journal
    room = journal.path(1).stat().st_size + 50
    [notice] = notices(on_a_full_disk(lambda: [chat.read("a.py") for _ in range(4)], room))
    assert "the journal is not being written" in notice
    chat.read("a.py")
    assert [finding.kind for finding in verify(journal).findings] == ["crash"]


def test_a_new_file_that_does_not_fit_is_not_left_half_written(tmp_path):
    def work():
        with pytest.raises(OSError, match="too large"):
            create_text(tmp_path / "rules/a.md", "A long rule.")

    on_a_full_disk(work, room=5)
    assert list((tmp_path / "rules").iterdir()) == []


@pytest.fixture
def open_repo(monkeypatch):
    """In a folder that another user can enter, which pytest's is not."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("XDG_STATE_HOME", f"{folder}/state")
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", f"{folder}/claude")
        yield Repo(Path(folder, "shop"))


def with_the_project_read_only(repo, work):
    def restricted():
        top = repo.root.parent
        for path in [repo.root, *repo.root.rglob("*")]:
            path.chmod(0o555 if path.is_dir() else 0o444)
        if os.getuid() == 0:  # Permissions do not bind root.
            for path in [top, *top.rglob("*")]:
                os.chown(path, NOBODY, NOBODY)
            os.setuid(NOBODY)
        return work()

    return forked(restricted)()


def test_a_read_only_project_keeps_its_rules_and_its_lock(open_repo, monkeypatch):
    open_repo.rule("sql", "patterns: '*.sql'")
    chat = Conversation(open_repo).reach("planned")
    # Load what is needed now, since the other user may not be able to import.
    assert Conversation(open_repo, "warm").read("a.sql").rules == ["sql"]
    assert chat.write("a.py").denied
    monkeypatch.setattr(standing, "HEARTBEAT_SECONDS", 0)

    def work():
        build = Conversation(open_repo, "s2").command("build", "search")
        return chat.read("a.sql"), chat.write("a.py"), build

    read, write, build = with_the_project_read_only(open_repo, work)
    assert (read.rules, write.denied, notices([read, write])) == (["sql"], True, [])
    assert "Permission denied" in build.reason
    assert "The phase is none, and writes are unlocked." in build.reason


@pytest.mark.parametrize("phase", ["planned", "implementing"])
def test_a_deleted_flow_folder_is_told_once_and_work_resumes_with_the_plan(repo, chat, phase):
    chat.reach(phase)
    shutil.rmtree(repo / ".flow")
    replies = [Conversation(repo, resident=False).write("a.py") for _ in range(3)]
    assert [said.denied for said in replies] == [phase == "planned"] * 3
    [notice] = notices(replies)
    assert f"is gone. This session is still {phase}" in notice
    chat.command("next")
    assert "needs a written plan" in chat.command("implement").reason
    repo.write(".flow/login.md", PLAN)
    assert not chat.command("implement").blocked
