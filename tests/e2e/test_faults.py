"""Things break under a running client. A lock still holds, and the user hears once."""

import shutil
import sys
from pathlib import Path

from rig.model import text, tool
from tests.support import dynamic_rules

CONFLICT = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> theirs\n"


def notices_while_writing(session, model, write):
    """Of two turns, each of which tries a write."""
    notices = []
    for name in "a.txt", "b.txt":
        model.will(write(name))
        notices += session.say("Write it").notices
    return notices


def test_a_deleted_flow_folder_unlocks_nothing(client, model, repo, write):
    with client.session() as session:
        session.say("/flow:build login")
        shutil.rmtree(repo / ".flow")
        [notice] = notices_while_writing(session, model, write)
    assert "is gone. This session is still planning" in notice
    assert not list(repo.root.glob("*.txt"))


def test_a_damaged_sessions_file_unlocks_nothing(client, model, repo, write):
    with client.session() as session:
        session.say("/flow:build login")
        repo.write(".flow/SESSIONS.json", CONFLICT.format("{}", "{}"))
        [notice] = notices_while_writing(session, model, write)
    assert "was damaged" in notice
    assert not list(repo.root.glob("*.txt"))


def test_a_conflict_turns_off_only_its_own_rule_or_setting(client, model, repo, write):
    repo.rule("sound", "keywords: [write]")
    repo.rule("torn", "keywords: [write]", CONFLICT.format("Ours.", "Theirs."))
    dispute = CONFLICT.format("large_edit_lines = 1", "large_edit_lines = 2")
    repo.write(".flow/config.toml", f'[guards]\nprotected_paths = ["a.txt"]\n{dispute}')
    with client.session() as session:
        notices = "\n".join(notices_while_writing(session, model, write))
    assert dynamic_rules(model.last.text) == ["sound"]
    assert [path.name for path in repo.root.glob("*.txt")] == ["b.txt"]
    assert notices.count("torn.md:") == notices.count("config.toml:") == 1


def test_state_that_cannot_be_written_leaves_the_guards_on(client, model, repo, write, tmp_path):
    (tmp_path / "blocked").touch()
    client.env["XDG_STATE_HOME"] = str(tmp_path / "blocked")
    repo.write(".flow/config.toml", '[guards]\nprotected_paths = ["a.txt"]')
    with client.session() as session:
        first, *_ = notices_while_writing(session, model, write)
        assert not session.say("And now?").notices
    assert "locks and guards hold" in first
    assert [path.name for path in repo.root.glob("*.txt")] == ["b.txt"]


def test_an_update_that_deletes_the_plugin_unlocks_nothing(client, model, repo, write, checkout):
    client.plugins = [checkout]
    with client.session() as session:
        session.say("/flow:build login")
        checkout.rename(checkout.with_name("gone"))  # At once, while Python may be writing there.
        [notice] = notices_while_writing(session, model, write)
    assert "estart" in notice
    assert not list(repo.root.glob("*.txt"))


def test_in_a_large_repository_a_change_under_the_lock_is_still_told(client, model, repo):
    for number in range(1_500):
        repo.write(f"lib/{number}.txt", "old")
    repo.write("test_it.py", "import pathlib\nfor p in pathlib.Path('lib').glob('7.*'): p.unlink()")
    repo.commit()
    client.env["PATH"] += f":{Path(sys.executable).parent}"
    with client.session() as session:
        session.say("/flow:build login")
        model.will(tool("Bash", command="python -B -m unittest"), text("It passes."))
        [notice] = session.say("Run the tests").notices
        session.say("Go on")
    assert "lib/7.txt (deleted)" in notice
    assert model.last.text.count("lib/7.txt (deleted)") == 1
