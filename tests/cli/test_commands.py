import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import SHIPPED, Conversation, Said, always_rules


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_init_is_idempotent_and_overwrites_nothing(repo, chat):
    repo.write(".flow/.gitignore", "ours")
    assert repo.flowrail("init").returncode == 0
    assert not any(str(repo.root).encode() in text for text in files(repo.root).values())
    repo.write(".claude/agents/flow-dev.md", "Ours.")
    (repo / ".flow/rules/always/test-first.md").unlink()
    before = files(repo.root)
    assert "Nothing changed" in repo.flowrail("init").stdout
    assert files(repo.root) == before
    assert before[".flow/.gitignore"].startswith(b"ours\n")
    chat.reach("planning")
    assert "SESSIONS" not in repo.git("status", "--short", "--untracked-files")


def test_the_settings_template_holds_the_defaults(repo):
    repo.flowrail("init")
    before = repo.flowrail("status").stdout
    heading, rest = (repo / ".flow/config.toml").read_text().split("\n", 1)
    repo.write(".flow/config.toml", heading + "\n" + rest.replace("\n# ", "\n"))
    assert repo.flowrail("status").stdout == before


def test_rules_list(repo):
    repo.rule("sql", "patterns: db/**\nkeywords: 決済\nrelevance: Data")
    repo.rule("bad\x1b[2J", "patterns: [")
    done = repo.flowrail("rules", "list", "--json")
    assert json.loads(done.stdout) == [
        {
            "name": "sql",
            "path": ".flow/rules/dynamic/sql.md",
            "always": False,
            "patterns": ["db/**"],
            "keywords": ["決済"],
            "relevance": "Data",
            "audience": [],
            "phases": [],
            "source": "project",
            "scope": "",
        }
    ]
    assert "not YAML" in done.stderr
    assert "\x1b" not in done.stderr
    assert "sql  db/**" in repo.flowrail("rules", "list", PYTHONIOENCODING="latin-1").stdout


def test_focus_and_status(repo, chat):
    chat.reach("planned")
    assert "1  in focus" in repo.flowrail("focus", "1").stdout
    Conversation(repo, "s2").command("next", "login")
    assert "--session: s1, s2" in repo.flowrail("focus", "2").stderr
    refused = repo.flowrail("focus", "1", "2", CLAUDE_CODE_SESSION_ID="s2")
    assert (refused.returncode, repo.sessions()["s2"]["focus"]) == (1, [])
    assert "claimed by session s1" in refused.stderr
    assert "s1  planned  login.md  1 item in focus" in repo.flowrail("status").stdout
    repo.flowrail("focus", "--clear", "--session", "s1")
    assert (chat.entry["focus"], chat.entry["phase"]) == ([], "planned")


def test_replay_uses_the_real_engine_and_leaves_no_trace(repo, tmp_path):
    repo.rule("money", "relevance: Money")
    repo.write(".flow/login.md", "- [ ] One")
    write = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Write",
        "tool_input": {"file_path": "a"},
    }

    def command(name):
        return {"hook_event_name": "UserPromptExpansion", "command_name": f"flow:{name}"}

    events = [command("build") | {"command_args": "login"}, write, command("approve")]
    events += [command("implement"), write, command("init"), command("reset")]
    events += [{"hook_event_name": "Notification"}]
    lines = [json.dumps(event | {"session_id": "s", "cwd": str(repo.root)}) for event in events]
    before = files(tmp_path)
    done = repo.flowrail("replay", "-", stdin="\ufeff" + "\r\n".join(lines), FLOW_RELEVANCE="")
    replies = [Said(json.loads(line)) for line in done.stdout.splitlines()]
    assert [n for n, reply in enumerate(replies) if reply.denied or reply.blocked] == [1]
    assert (len(replies), replies[-1].raw) == (8, {})
    assert files(tmp_path) == before


@pytest.mark.parametrize("line", ["nonsense", "[]", "{}"])
def test_bad_hook_input_is_an_error_that_blocks_nothing(repo, line):
    done = repo.flowrail("hook", stdin=line)
    assert (done.returncode, done.stdout) == (1, "")
    assert "not a hook input" in done.stderr
    assert "Line 2 is not" in repo.flowrail("replay", "-", stdin=f"\n{line}").stderr


def test_cleanup_is_a_dry_run_and_keeps_what_can_be_resumed(repo, tmp_path):
    transcript = repo.write("transcript", "")
    Conversation(repo, "resumable", transcript_path=str(transcript)).reach("planned")
    Conversation(repo, "gone").reach("planning")
    Conversation(repo, "plain").start()
    Conversation(repo, "resumable").subagent().send("SubagentStart")
    long_ago = time.time() - 30 * 86_400
    for path in (tmp_path / "state").rglob("*"):
        os.utime(path, (long_ago, long_ago))
    aged = {name: entry | {"seen": long_ago} for name, entry in repo.sessions().items()}
    repo.write(".flow/SESSIONS.json", json.dumps(aged))
    Conversation(repo, "fresh").prompt("hello")

    before = files(tmp_path)
    assert "2 session caches" in repo.flowrail("cleanup").stdout
    assert files(tmp_path) == before
    repo.flowrail("cleanup", "--apply")
    assert list(repo.sessions()) == ["resumable"]
    assert {path.name for path in tmp_path.glob("state/*/*/sessions/*")} == {"resumable", "fresh"}
    assert repo.flowrail("cleanup").stdout == "Nothing to clean up.\n"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_and_works_outside_the_checkout(repo, checkout, tmp_path, source):
    def uv(*arguments):
        command = [Path(sys.executable).with_name("uv"), "--quiet", *arguments]
        subprocess.run(command, cwd=tmp_path, check=True)

    uv("venv", "--python", sys.executable, "env")
    package = f"git+{checkout.as_uri()}"
    if source == "wheel":
        uv("build", "--out-dir", "dist", checkout)
        [package] = tmp_path.glob("dist/*.whl")
    uv("pip", "install", "--python", "env", package)
    checkout.rename(tmp_path / "moved")

    flowrail = tmp_path / "env/bin/flowrail"
    event = json.dumps({"hook_event_name": "SessionStart", "source": "startup"})
    reply = subprocess.check_output([flowrail, "hook"], cwd=repo.root, input=event, text=True)
    assert always_rules(Said(json.loads(reply)).context) == SHIPPED
    subprocess.run([flowrail, "init"], cwd=repo.root, check=True)
    assert (repo / ".claude/agents/flow-dev.md").exists()


def test_explain_gives_the_engines_decision(repo, chat):
    command = "cd src && touch a.py; git push -f"
    shown = repo.flowrail("explain", command, "--phase", "planning").stdout
    assert shown.startswith("Decision: deny (phase: planning)\n  deny, phase-lock:")
    assert "ask, force-push:" in shown
    assert "writes src/a.py" in shown
    for _ in range(2):
        done = repo.flowrail("explain", "-", "--json", stdin=command, CLAUDE_CODE_SESSION_ID="s1")
        found, said = json.loads(done.stdout), chat.bash(command)
        assert found["decision"] == said.decision
        assert found["verdicts"][0]["reason"] in said.reason
        chat.command("build", "login")


def test_guards_shows_what_each_is_set_to(repo):
    repo.write(".flow/config.toml", '[guards]\npresets = ["trunk"]\nsecrets = "off"')
    rows = {
        name: rest for name, *rest in map(str.split, repo.flowrail("guards").stdout.splitlines())
    }
    assert [rows[name][0] for name in ("secrets", "trunk-edit", "merge-docs")] == [
        "off",
        "deny",
        "off",
    ]
