import json
import shutil

import pytest

from flowrail.engine import delivery, forks
from tests.support import PLAN, Conversation


@pytest.mark.parametrize("phase", ["planning", "planned"])
def test_what_is_locked(chat, tmp_path, phase):
    chat.reach(phase)
    locked = ["a.py", ".flow/other.md", ".flow/config.toml", ".flow/rules/dynamic/x.py"]
    locked += [".flow/rules/dynamic/../../../a.md", "lib/.flow/login.md", ".git/hooks/pre-commit"]
    locked += ["half\ud83d.py", "x" * 5000, "a.py\n"]
    free = [".flow/login.md", ".flow/rules/dynamic/new.md", tmp_path / "my shop2/a.py"]
    assert [name for name in locked + free if chat.write(name).denied] == locked


def test_links_open_nothing(repo, chat, tmp_path):
    chat.reach("planning")
    code = repo.write("src/a.md", "x")
    (repo / ".flow/login.md").symlink_to(code)
    (repo / ".flow/rules").mkdir()
    (repo / ".flow/rules/dynamic").symlink_to(code.parent)
    (tmp_path / "inward").symlink_to(code.parent)
    (repo / "outward").symlink_to(tmp_path)
    for name in ".flow/login.md", ".flow/rules/dynamic/a.md", tmp_path / "inward/b", "outward/b":
        assert chat.write(name).denied, name


def test_worktrees_share_the_lock_and_the_patterns(repo, chat, tmp_path):
    repo.rule("sql", "patterns: /db/**")
    repo.commit()
    tree = tmp_path / "elsewhere"
    repo.git("worktree", "add", str(tree))
    assert chat.read(tree / "db/1.sql").rules == ["sql"]
    chat.reach("planning")
    assert chat.write(tree / "a.py").denied
    assert Conversation(repo, start=tree).write(tree / "a.py").denied


def test_a_package_with_its_own_flow_folder_locks_its_siblings_too(repo):
    repo.write("web/.flow/rules/always/a.md", "A.")
    chat = Conversation(repo, start=repo / "web")
    chat.command("build", "login")
    assert (repo / "web/.flow/SESSIONS.json").exists()
    assert chat.write("api/a.py").denied


def test_a_project_without_git(repo, chat):
    shutil.rmtree(repo / ".git")
    assert chat.reach("planning").write("a.py").denied


def test_state_is_never_writable(repo, chat, tmp_path):
    (repo / "alias").symlink_to(repo / ".flow/SESSIONS.json")
    for name in (
        ".flow/SESSIONS.json",
        ".Flow/sessions.JSON",
        "alias",
        tmp_path / "state/flowrail/x",
    ):
        assert "flow-state" in chat.write(name).reason
    assert chat.tool("Bash", command="cd .flow && sed -i s/a/b/ SESSIONS.json").denied
    assert chat.tool("Bash", command="flowrail hook < event.json").denied
    assert not chat.tool("Bash", command="cat .flow/SESSIONS.json").denied


@pytest.mark.parametrize(
    "damage",
    ["", "[]", '{"s1": {"pha', b"\xff\0", '{"s1": {"phase": "free", "task_file": "a.md"}}'],
)
def test_damaged_state_is_kept_aside_and_recovered(repo, chat, damage):
    before = chat.reach("planned").entry
    original = repo.write(".flow/SESSIONS.json", damage).read_bytes()
    said = chat.write("a.py")
    assert (said.denied, chat.entry) == (True, before)
    assert "was damaged" in said.notice
    assert [path.read_bytes() for path in repo.root.glob(".flow/*.damaged-*")] == [original]
    assert not Conversation(repo, "s2").write("a.py").denied


def test_an_emptied_file_does_not_unlock(repo, chat):
    chat.reach("planned")
    repo.write(".flow/SESSIONS.json", "{}")
    assert chat.bash("touch a").denied
    chat.command("reset")
    assert not chat.bash("touch a").denied


def test_a_task_file_outside_the_folder_is_damage(repo, chat):
    repo.write(".flow/SESSIONS.json", '{"s1": {"phase": "planned", "task_file": "../a.md"}}')
    assert chat.write("a.md").denied


def test_a_deleted_flow_folder_does_not_unlock(repo, chat):
    chat.reach("planning")
    shutil.rmtree(repo / ".flow")
    said = chat.write("a.py")
    assert said.denied
    assert "is gone" in said.notice
    assert not (repo / ".flow").exists()
    chat.command("reset")
    assert not chat.write("a.py").denied


def test_a_flow_folder_that_leads_outside_is_refused(repo, chat, tmp_path):
    (tmp_path / "private").mkdir()
    (repo / ".flow").symlink_to(tmp_path / "private")
    for command in "build", "init", "add-rule":
        assert "leads out of the project" in chat.command(command).reason
    assert list((tmp_path / "private").iterdir()) == []


def test_a_linked_task_file_is_not_read_from_outside(repo, chat, tmp_path):
    (tmp_path / "notes.md").write_text(PLAN)
    (repo / ".flow").mkdir()
    (repo / ".flow/login.md").symlink_to(tmp_path / "notes.md")
    assert "leads out of the project" in chat.command("next", "login").reason


def test_an_internal_error_keeps_the_lock_and_blocks_nothing_else(repo, chat, monkeypatch):
    chat.reach("planning")
    monkeypatch.setattr(delivery, "context", lambda scene: 1 / 0)
    assert chat.write("a.py").denied
    first, second = (Conversation(repo, "s2").write("a.py") for _ in range(2))
    assert not first.denied
    assert "ZeroDivisionError" in first.notice
    assert second.raw == {}


def test_the_lock_holds_when_the_state_folder_is_unusable(repo, chat, tmp_path):
    chat.reach("planning")
    shutil.rmtree(tmp_path / "state")
    (tmp_path / "state").write_text("not a folder")
    assert chat.write("a.py").denied
    assert not chat.read("a.py").denied


def test_a_fork_is_held_until_its_parent_is_known(repo, chat, tmp_path, monkeypatch):
    monkeypatch.setattr(forks, "_WAIT_SECONDS", 0)
    signature = chat.start().context
    chat.reach("planned").command("implement", "1")
    Conversation(repo, "other").reach("planning")
    transcript = tmp_path / "fork.jsonl"
    fork = Conversation(repo, "fork", transcript_path=str(transcript))
    fork.start("fork")
    assert "its phase is unknown" in fork.write("a.py").reason
    assert "Run /flow:next again" in fork.command("next").reason

    rows = [
        {"attachment": {"type": "hook_additional_context", "content": [signature]}},
        {"type": "user", "message": {"content": "Flow session: other"}},
    ]
    transcript.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert not fork.write("a.py").denied
    assert [fork.entry[key] for key in ("parent", "phase", "focus")] == ["s1", "implementing", []]
