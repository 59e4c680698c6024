"""A model that never answers, and one that is not there."""

import shutil

import psutil
import pytest

from tests.faults.support import notices


@pytest.fixture(params=["no answer came within 1 s", "`claude` is not on PATH"])
def cause(request, repo, chat, tmp_path, monkeypatch):
    chat.reach("planned")
    repo.rule("money", "relevance: Money\npatterns: '*.sql'")
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    if "no answer" in request.param:
        (folder / "claude").write_text(f"#!/bin/sh\nexec {shutil.which('sleep')} 600\n")
        (folder / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr("flowrail.engine.relevance.start_worker", lambda *_: None)
    monkeypatch.delenv("FLOW_RELEVANCE")
    yield request.param
    assert "sleep" not in [child.name() for child in psutil.Process().children()]


def test_a_checkpoint_lets_the_users_command_through(repo, chat, cause):
    repo.write(".flow/config.toml", "relevance.timeout_seconds = 1")
    replies = [chat.command("implement"), chat.read("a.sql"), chat.prompt("go on")]
    assert (chat.entry["phase"], replies[1].rules) == ("implementing", ["money"])
    [notice] = notices(replies)
    assert cause in notice


def test_the_prompt_gate_lets_the_prompt_through_and_the_lock_holds(repo, chat, cause):
    repo.write(".flow/config.toml", "[gate]\nenabled = true\ntimeout_seconds = 1")
    prompt, write = chat.prompt("please add a login form"), chat.write("a.py")
    assert (prompt.blocked, write.denied) == (False, True)
    [notice] = notices([prompt, write])
    assert cause in notice
