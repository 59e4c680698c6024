"""An install that did not finish, and an update under a running engine."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import pytest

from rig.client import PLUGIN
from tests.faults.support import Resident, notices
from tests.support import SHIPPED, Said, always_rules

# It "installs" this environment's packages, so that nothing is downloaded.
WORKING_UV = f"""\
bin=$(dirname "$4")
for site in "$bin"/../lib/*/site-packages; do
    echo '{sysconfig.get_path("purelib")}' > "$site/borrowed.pth"
done
ln -s '{Path(sys.executable).with_name("shfmt")}' "$bin/shfmt"
"""


@pytest.fixture
def launch(repo, tmp_path):
    """Runs the real launcher, with a `uv` that does as it is told."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "python3").symlink_to(os.path.realpath(sys.executable))
    for name in "sh", "git", "cat", "cksum", "dirname", "ln", "sed", "tr":
        (folder / name).symlink_to(shutil.which(name))
    env = os.environ | {"PATH": str(folder), "CLAUDE_PLUGIN_DATA": str(tmp_path / "data")}

    def launch(uv, name="SessionStart", **fields):
        (folder / "uv").write_text(f"#!/bin/sh\n{uv}")
        (folder / "uv").chmod(0o755)
        event = {"hook_event_name": name, "session_id": "s1", "cwd": str(repo.root)} | fields
        command = ["sh", PLUGIN / "hooks/launch.sh", "hook", name]
        done = subprocess.run(
            command, input=json.dumps(event), env=env, capture_output=True, text=True, check=True
        )
        return Said(json.loads(done.stdout or "{}"))

    return launch


def test_an_install_that_is_killed_claims_no_lock_and_is_made_again(launch, tmp_path):
    killed = WORKING_UV + "kill -9 $PPID"  # Its parent is the installer.
    build = launch(killed, "UserPromptExpansion", command_name="flow:build")
    assert build.blocked
    assert "Flow is off, so no rules or locks apply. Its install was cut short" in build.reason

    # A failure from before the clock was set back must not pass for a rival's, of just now.
    [lock] = tmp_path.glob("data/environments/*.lock")
    lock.with_suffix(".failed").write_text("No network.")
    os.utime(lock.with_suffix(".failed"), (time.time() + 3600,) * 2)
    start = launch(WORKING_UV)
    assert (always_rules(start.context), start.notice) == (SHIPPED, "")


@pytest.mark.parametrize("phase", ["planned", "implementing"])
def test_an_update_that_deletes_the_running_plugin_is_told_once(repo, chat, tmp_path, phase):
    chat.reach(phase)
    plugin = tmp_path / "old plugin"
    for name in "src", "rules":
        shutil.copytree(PLUGIN / name, plugin / name)
    with Resident(repo, PYTHONPATH=str(plugin / "src")) as engine:
        assert engine.end_batch().raw == {}
        plugin.rename(tmp_path / "gone")  # At once, while Python may be writing there.
        replies = [engine.bash("echo x > a.py"), engine.prompt("go on"), engine.write("a.py")]
        # Each of these needs a module that was never loaded.
        repo.rule("sql", "patterns: '*.sql'")
        repo.contract("tool_blocklist: {tools: [WebFetch]}")
        replies += [engine.write("a.sql"), engine.prompt("go on"), engine.read("a.py")]
        report = engine.command("phase").reason
    refused = [said.denied for said in replies]
    assert refused == [phase == "planned" and is_write for is_write in (1, 0, 1, 1, 0, 0)]
    [notice] = notices(replies)
    assert "plugin update" in notice
    assert "Restart Claude Code" in notice
    assert phase in report
    assert chat.write("a.py").denied == (phase == "planned")


def test_with_engine_and_plugin_both_gone_the_backstop_says_so_and_blocks_nothing(tmp_path):
    hooks = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
    command = hooks["PreToolUse"][0]["hooks"][1]["command"]
    env = {"PATH": os.defpath, "CLAUDE_PLUGIN_ROOT": str(tmp_path / "gone")}
    done = subprocess.run(["sh", "-c", command], env=env, capture_output=True, text=True)
    assert (done.returncode, "Restart Claude Code" in done.stderr) == (1, True)
