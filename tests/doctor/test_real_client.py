"""The doctor reads files that the real client wrote."""

import json
import os
import shutil

import pytest

from rig.client import PLUGIN, Client
from rig.model import tool


@pytest.fixture
def client(tmp_path, repo, model, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "home/.claude"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "home/.local/state"))
    return Client(tmp_path / "home", repo.root, model)


def hooks(*commands, **options):
    return [{"hooks": [{"type": "command", "command": each, **options} for each in commands]}]


def test_the_cost_of_hooks(client, model, repo, doctor):
    declared = {
        "PreToolUse": hooks("echo hi", "true", "echo no >&2; exit 1") + hooks("sleep 9", timeout=1),
        "Stop": hooks("echo stop", statusMessage="Stopping") + hooks("true"),
        "SubagentStop": hooks("echo sub"),
    }
    repo.write(".claude/settings.json", json.dumps({"hooks": declared}))
    brief = {"description": "work", "prompt": "WORKER", "run_in_background": False}
    model.will(tool("Agent", subagent_type="general-purpose", **brief))
    model.will(tool("Write", file_path=str(repo / "a.txt"), content="x"), to="WORKER")
    client.say("go")
    [transcript] = (client.cwd.parent / "home/.claude/projects").glob("*/*.jsonl")
    shutil.copy(transcript, transcript.with_name("fork.jsonl"))
    with transcript.open("a") as file:
        file.write('{"attachment": {"hookEvent": "cut off')

    _, report = doctor("--perf", "--json")
    costs = {(each["event"], each["hook"]): each for each in report["hooks"]}
    own = {key: each["runs"] for key, each in costs.items() if each["source"]}
    assert own == {
        ("PreToolUse", "echo hi"): 2,
        ("PreToolUse", "true"): 0,
        ("PreToolUse", "echo no >&2; exit 1"): 2,
        ("PreToolUse", "sleep 9"): 2,
        ("Stop", "Stopping"): 1,
        ("Stop", "true"): 1,
        ("SubagentStop", "echo sub"): 1,
    }
    assert ("Stop", "echo stop") not in costs
    assert costs["PreToolUse", "sleep 9"]["timeouts"] == 2
    assert costs["PreToolUse", "sleep 9"]["p50_ms"] is not None
    assert costs["PreToolUse", "echo no >&2; exit 1"]["failures"] == 2
    assert costs["PreToolUse", "plugin:flow:engine/hook"]["p50_ms"] is None
    assert sum(each["tokens"] for each in report["hooks"] if each["event"] == "SessionStart") > 0
    assert report["engine"]["tool"]["events"] == 2
    assert "Hooks with no record" in doctor("--perf")[1]
    assert not any(each["runs"] for each in doctor("--perf", "--days=0", "--json")[1]["hooks"])


def test_the_plugin_and_the_login(client, repo, doctor, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{client.binary.parent}")
    for name in "HOME", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC":
        monkeypatch.setenv(name, client.env[name])
    monkeypatch.delenv("FLOW_RELEVANCE")
    repo.rule("sql", "relevance: Changing the schema")
    report = doctor()[1]
    assert "OFF   plugin: it is not installed" in report
    assert "OFF   model: `claude` is not logged in" in report

    client.run("plugin", "install", "flow", "--marketplace", str(PLUGIN))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "scripted")
    assert doctor()[0] == 0
    client.run("plugin", "disable", "flow")
    assert "claude plugin enable flow@flow" in doctor()[1]
