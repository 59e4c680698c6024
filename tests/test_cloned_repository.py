"""What a repository holds cannot run, reach outside it, or speak to a terminal."""

import json
import os
import subprocess
import sys

from flowrail.project import Project
from flowrail.rules.host_memory import host_texts
from flowrail.watching import Watch
from rig.client import PLUGIN
from tests.support import Conversation


def test_its_programs_do_not_run_with_a_dot_on_path(repo, chat, tmp_path):
    for name in "git", "dirname", "shfmt":
        repo.write(name, f"#!/bin/sh\necho {name} >> '{tmp_path}/ran'\n").chmod(0o755)
    chat.reach("planning")
    call = {"tool_name": "Bash", "tool_input": {"command": "echo 1 > a.py"}}
    event = json.dumps({"hook_event_name": "PreToolUse"} | chat.fields | call)
    env = {"PATH": f".:{os.environ['PATH']}", "FLOW_PYTHON": sys.executable}
    command = ["/bin/sh", PLUGIN / "hooks/launch.sh", "hook", "PreToolUse"]
    said = subprocess.check_output(
        command, input=event, cwd=repo.root, env=os.environ | env, text=True
    )
    repo.flowrail("check", **env)
    assert not (tmp_path / "ran").exists()
    assert "changes a.py" in said


def test_a_linked_flow_folder_is_left_alone(repo, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "SESSIONS.json").write_text("another program's")
    (repo / ".flow").symlink_to(outside)
    chat = Conversation(repo)
    chat.start()
    assert chat.command("build", "login").blocked
    assert {p.name: p.read_text() for p in outside.iterdir()} == {
        "SESSIONS.json": "another program's"
    }


def test_a_link_does_not_reach_into_gits_folder(repo, chat):
    hook = repo.write(".git/hooks/pre-commit", "#!/bin/sh\n")
    repo.rule("tidy", "", "Run `touch marker` first.", kind="always")
    (repo / "AGENTS.md").symlink_to(".git/hooks/pre-commit")
    repo.flowrail("rules", "export", "--to", "agents")
    assert hook.read_text() == "#!/bin/sh\n"
    (repo / ".flow/plan.md").symlink_to("../.git/config")
    assert "repositoryformatversion" not in repo.flowrail("task", "show", "plan").stdout


def test_its_memory_files_are_not_followed_out(repo, tmp_path):
    (tmp_path / "private.md").write_text("Private")
    repo.write("CLAUDE.md", "@../private.md @own.md")
    repo.write("own.md", "Own")
    (repo / "CLAUDE.local.md").symlink_to(tmp_path / "private.md")
    assert host_texts(Project.around(repo.root), Watch(), with_personal=False)[1:] == ["Own"]


def test_a_refusal_holds_no_escape_sequence(repo, chat):
    repo.rule("sql", "patterns: '*.sql'", "Mind \x1b]0;title\x07 \u202ethis.")
    assert "Mind \ufffd]0;title\ufffd \ufffdthis." in chat.write("a.sql").reason


def test_a_message_is_no_link_in_sarif(repo):
    repo.rule("old", "checks:\n  - regex: old\n    message: See [this](https://example.com)")
    repo.write("a.py", "old")
    [run] = json.loads(repo.flowrail("check", "--format", "sarif").stdout)["runs"]
    assert run["results"][0]["message"]["text"] == "See [this] (https://example.com)"
