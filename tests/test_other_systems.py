"""Windows' paths, a file system that ignores case, and plain shells, all as seen from Linux."""

import ntpath
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from flowrail.checks.case import Case
from flowrail.checks.judgement import judge
from flowrail.checks.terrain import Terrain
from flowrail.engine.workspace import Workspace
from flowrail.git import Git
from flowrail.hosts.claude_tools import tool_call
from flowrail.phase import Phase
from flowrail.project import Project
from flowrail.shell.analysis import analyse
from flowrail.workflow.sessions import Entry
from rig.client import PLUGIN

PROTECTED = '[guards]\nprotected_paths = ["gen/**"]\n'


@pytest.fixture
def on_windows(repo, monkeypatch):
    """The checks that object to a call in C:\\repo\\src, where git has nothing to say."""
    repo.write(".flow/config.toml", PROTECTED)
    policy, root = Workspace.around(repo.root).policy(), PureWindowsPath(r"C:\repo")
    analyse("echo 'a'", "sh", "/", policy.table)  # Finds the parser, while `os` is still real.
    windows = SimpleNamespace(**vars(os) | {"path": ntpath, "sep": "\\"})
    for name, module in list(sys.modules.items()):
        if name.startswith("flowrail.") and hasattr(module, "os"):
            monkeypatch.setattr(module, "os", windows)
    monkeypatch.setenv("USERPROFILE", r"C:\Users\me")
    monkeypatch.setenv("TEMP", r"C:\Users\me\Temp")
    monkeypatch.delenv("TMPDIR", raising=False)
    monkeypatch.setattr(Git, "_run", lambda *_: "")
    monkeypatch.setattr(Terrain, "git", lambda *_: Git("C:/repo"))
    monkeypatch.setattr(Project, "root_at", lambda *_: root)
    monkeypatch.setattr(PureWindowsPath, "glob", lambda *_: [], raising=False)

    def objections(tool, text, phase):
        call = tool_call("", tool, {"file_path" if tool == "Write" else "command": text})
        state = PureWindowsPath(r"C:\Users\me\state")
        terrain = Terrain(Project(root, root, root / ".git"), state)
        entry = Entry(Phase(phase), "login.md")
        judgement = judge(Case(call, root / "src", entry, policy, terrain, state))
        assert not judgement.faults
        return " ".join(verdict.check for verdict in judgement.verdicts)

    return objections


@pytest.mark.parametrize(
    ("tool", "text", "phase", "expected"),
    [
        ("Write", r"C:\repo\src\a.py", "planning", "phase-lock"),
        ("Write", r"C:\repo\.flow\login.md", "planning", ""),
        ("Write", r"D:\other\a.py", "planning", ""),
        ("Write", r"C:\repo\gen\api.ts", "implementing", "protected-file"),
        ("Write", r"C:\repo\.FLOW\sessions.json", "implementing", "flow-state"),
        ("Write", r"C:\Users\me\state\a.json", "implementing", "flow-state"),
        ("Write", r"C:\repo\.flow\config.toml", "implementing", "flow-settings"),
        ("Write", r"C:\repo\.claude\settings.json", "implementing", "flow-settings"),
        ("Bash", "touch /c/repo/src/a.py", "planning", "phase-lock"),
        ("Bash", "cd /c/repo && touch a.py", "planning", "phase-lock"),
        ("Bash", "touch ../../elsewhere.txt", "planning", ""),
        ("Bash", "ls > /dev/null", "planning", ""),
        ("Bash", "touch /c/repo/gen/api.ts", "implementing", "protected-file"),
        ("Bash", r"touch 'C:\repo\gen\api.ts'", "implementing", "protected-file"),
        ("Bash", "rm -rf /c/repo/.git", "implementing", "irrecoverable-deletion"),
        ("Bash", 'rm -rf "$TEMP/scratch" /tmp/scratch', "implementing", ""),
        ("PowerShell", r"Set-Content C:\repo\src\a.py x", "planning", "phase-lock"),
    ],
)
def test_windows_paths(on_windows, tool, text, phase, expected):
    assert on_windows(tool, text, phase) == expected


@pytest.fixture
def ignoring_case(repo, monkeypatch):
    """As on macOS, a name in any case is found, and `realpath` leaves it as it was written."""
    monkeypatch.setattr("flowrail.paths.MAY_IGNORE_CASE", True)

    def folding(real, path, **options):
        top, found, rest = str(path).partition(f"{repo.root}/")
        try:
            return real(path, **options)
        except FileNotFoundError:
            return real(top + found + rest.lower(), **options)

    for name in "stat", "lstat":
        monkeypatch.setattr(os, name, partial(folding, getattr(os, name)))


@pytest.mark.usefixtures("ignoring_case")
def test_a_name_in_another_case_is_the_same_file(repo, chat):
    repo.write(".flow/config.toml", PROTECTED)
    repo.rule("sql", "patterns: db/*.sql")
    for name in "gen/api.ts", "db/1.sql", "drafts/idea.md":
        repo.write(name, "x")
    assert chat.write("Gen/api.ts").checks == ["protected-file"]
    assert chat.bash("touch GEN/new.ts").checks == ["protected-file"]
    assert chat.write(".FLOW/sessions.json").checks == ["flow-state"]
    assert chat.write("DB/2.sql").rules == ["sql"]
    assert chat.bash("rm -rf Drafts").checks == ["irrecoverable-deletion"]
    assert chat.bash("rm -rf .GIT").checks == ["irrecoverable-deletion"]


def test_where_case_counts_it_is_another_file(repo, chat, monkeypatch):
    monkeypatch.setattr("flowrail.paths.MAY_IGNORE_CASE", True)
    repo.write(".flow/config.toml", PROTECTED)
    repo.write("gen/api.ts", "x")
    assert not chat.write("Gen/api.ts").denied


@pytest.mark.parametrize("shell", ["dash", "bash --posix", "busybox sh"])
def test_the_launcher_needs_only_a_plain_shell(repo, shell):
    if not shutil.which(shell.split()[0]):
        pytest.skip("it is not installed")

    def launch(python):
        return subprocess.check_output(
            [*shell.split(), PLUGIN / "hooks/launch.sh", "hook", "SessionStart"],
            input='{"hook_event_name": "SessionStart", "session_id": "s1"}',
            env=os.environ | {"FLOW_PYTHON": python, "CLAUDE_PROJECT_DIR": str(repo.root)},
            text=True,
        )

    assert "additionalContext" in launch(sys.executable)
    assert r"FLOW_PYTHON (C:\\none\\python.exe) is not" in launch(r"C:\none\python.exe")
