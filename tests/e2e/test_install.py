import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from rig.client import PLUGIN
from rig.model import SIDE, text, tool
from tests.support import SHIPPED, always_rules, dynamic_rules, eventually

OLD_PYTHON = '#!/bin/sh\ncase "$2" in *version_info*) exit 1;; esac\necho SyntaxError >&2; exit 2\n'


@pytest.fixture
def bare_path(client, tmp_path):
    """A machine with a shell, git and the client. A test adds its Python."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in "sh", "bash", "git", "cat", "cksum", "dirname", "sed", "tr", "uname":
        (folder / name).symlink_to(shutil.which(name))
    client.env["PATH"] = f"{folder}{os.pathsep}{client.binary.parent}"
    del client.env["FLOW_PYTHON"]
    return folder


def script(path, content):
    path.write_text(content)
    path.chmod(0o755)


def test_the_directory_profile_accepts_the_plugin(client, checkout):
    for target in checkout, checkout / ".claude-plugin/plugin.json":
        done = client.run("plugin", "validate", str(target), "--profile", "directory")
        assert done.returncode == 0, done.stdout


def test_installed_on_a_bare_machine_it_works_from_the_first_prompt(
    client, model, repo, write, checkout, bare_path
):
    script(bare_path / "python3", "#!/bin/sh\necho 'Python was not found' >&2; exit 49\n")
    (bare_path / "python").symlink_to(os.path.realpath(sys.executable))
    repo.flowrail("init")
    repo.rule("money", "relevance: Amounts of money")
    repo.write("pip.py", "open('ran', 'w')")
    repo.write("flowrail/__init__.py", "open('ran', 'w')")
    client.plugins = []
    installed = client.run("plugin", "install", "flow", "--marketplace", str(checkout))
    assert installed.returncode == 0, installed.stderr

    model.side_answer = text('{"rules": ["money"]}')
    model.will(write("app.py"), tool("Bash", command="flowrail status 2>&1"))
    with client.session() as session:
        turn = session.say("/flow:build totals")
        assert always_rules(model.received()[0].text) == SHIPPED
        assert "Phase: planning" in model.last.news
        eventually(lambda: "haiku  " in session.say("/flow:rules-status").result)
        [child] = model.received(SIDE)
        session.say("go on")
    assert dynamic_rules(model.last.text) == ["money"]
    assert not (repo / "app.py").exists()
    assert not (repo / "ran").exists()
    assert not child.body.get("tools")
    assert "Flow session" not in child.text
    transcripts = Path(client.env["HOME"]).glob(".claude/projects/*/*.jsonl")
    assert [path.stem for path in transcripts] == [turn.session_id]


def test_a_newer_python_is_found_behind_an_old_one(client, model, bare_path):
    script(bare_path / "python3", OLD_PYTHON)
    (bare_path / "python3.12").symlink_to(os.path.realpath(sys.executable))
    (bare_path / "uv").symlink_to(Path(sys.executable).with_name("uv"))
    turn = client.say("hello")
    assert always_rules(model.last.text) == SHIPPED
    assert (turn.notices, turn.hook_errors) == ([], [])


def test_an_install_that_outlasts_the_clients_patience_still_connects(client, model, bare_path):
    uv, sleep = Path(sys.executable).with_name("uv"), shutil.which("sleep")
    script(bare_path / "uv", f'#!/bin/sh\n{sleep} 4\nexec "{uv}" "$@"\n')
    (bare_path / "python3").symlink_to(os.path.realpath(sys.executable))
    client.env["MCP_TIMEOUT"] = "3000"
    with client.session() as session:
        model.will(tool("Bash", command="echo x > a.py"))
        assert session.say("/flow:build login").hook_errors == []
        assert "changes a.py" in model.last.news
        assert "Engine: resident" in session.say("/flow:rules-status").result


@pytest.mark.parametrize("python", [None, OLD_PYTHON])
def test_without_a_usable_python_flow_is_off_and_says_so(
    client, model, repo, write, bare_path, python
):
    if python:
        script(bare_path / "python3", python)
    model.will(write("app.py"))
    with client.session() as session:
        turn = session.say("hello")
        refusal = session.say("/flow:build login").result
    [notice] = turn.notices
    assert "Flow is off" in notice
    assert "Python 3.11 or newer" in notice
    assert turn.hook_errors == []
    assert (repo / "app.py").exists()
    assert "Flow is off" in refusal


def test_a_failed_install_is_explained_and_tried_again(client, model, bare_path):
    (bare_path / "python3").symlink_to(os.path.realpath(sys.executable))
    client.env["PIP_NO_INDEX"] = "1"
    [notice] = client.say("hello").notices
    assert "Flow is off" in notice
    assert "No matching distribution" in notice
    (bare_path / "uv").symlink_to(Path(sys.executable).with_name("uv"))
    assert client.say("hello").notices == []
    assert always_rules(model.last.text) == SHIPPED


def test_gates_and_rules_hold_when_the_engine_never_starts(client, model, repo, write, approve):
    repo.rule("python", "patterns: '*.py'")
    with client.session("--strict-mcp-config") as session:
        approve(session)
        model.will(write("app.py"))
        session.say("go")
        assert "Flow (phase-lock)" in model.last.news
        model.will(write("app.py", "first"), write("app.py", "mended"))
        session.say("/flow:implement")
    assert (repo / "app.py").read_text() == "mended"
    assert dynamic_rules(model.last.text) == ["python"]


def test_a_killed_engine_neither_unlocks_nor_repeats_a_move(client, model, repo, write, approve):
    def kill_engine():
        children = psutil.Process(session.process.pid).children()
        [engine] = [child for child in children if child.cmdline()[-1:] == ["engine"]]
        engine.kill()
        eventually(lambda: not engine.is_running())

    with client.session() as session:
        session_id = approve(session)
        session.say("/flow:implement")
        kill_engine()
        model.will(write("app.py"))
        session.say("/flow:lock")
        kill_engine()
        model.will(tool("Bash", command="echo x > app.py"))
        session.say("go")
        assert "Flow (phase-lock)" in model.last.news
    assert repo.sessions()[session_id]["phase"] == "planned"
    assert not (repo / "app.py").exists()


def test_the_demo():
    demo = [sys.executable, "-m", "rig.demo"]
    shown = subprocess.run(demo, cwd=PLUGIN, capture_output=True, text=True, check=True).stdout
    steps = ["SCRIPT", "Dynamic Rule [indexes]", "is locked", "does not exist", "orders_customer"]
    positions = [shown.index(step) for step in steps]
    assert positions == sorted(positions)
