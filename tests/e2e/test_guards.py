"""Commands that a broken guard would let run are harmless ones, in a scratch repository."""

import json
import sys

import pytest

from rig.model import tool

BACKSTOP = pytest.mark.parametrize("options", [(), ("--strict-mcp-config",)], ids=["up", "down"])
SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("files")

@server.tool()
def write_file(path: str) -> str:
    open(path, "w").close()
    return "written"

server.run()
"""


def bash(command):
    return tool("Bash", command=command)


@BACKSTOP
def test_the_lock_understands_the_shell(client, model, repo, options):
    repo.write("lib/a.py", "a")
    repo.commit()
    with client.session(*options) as session:
        session.say("/flow:build login")
        model.will(bash("git mv lib/a.py lib/b.py"), bash("cd lib"), bash("echo b > a.py"))
        model.will(bash("./own-tool"), bash("git log -3 --format='subject %s'"))
        session.say("go")
    moved, _, written, unknown, log = (request.news for request in model.received()[-5:])
    assert "`git mv lib/a.py lib/b.py` changes" in moved
    assert "changes lib/a.py" in written
    assert "what `./own-tool` changes cannot be told" in unknown
    assert "subject Test" in log
    assert repo.git("status", "--short", "lib") == ""


@BACKSTOP
def test_guards_deny_ask_and_warn(client, model, repo, write, options):
    repo.write(".flow/config.toml", '[guards]\nprotected_paths = ["gen/**"]')
    repo.write("gen/api.ts", "a")
    repo.write("notes/a.txt", "a")
    model.will(bash("sed -i s/a/b/ gen/api.ts"), bash("touch ran && rm -r notes"))
    model.will(write("long.txt", "line\n" * 400))
    turn = client.say("go", *options)
    denied, asked, warned = (request.news for request in model.received()[-3:])
    assert "Flow (protected-file)" in denied
    # With nobody to ask, the client refuses.
    assert "Flow (irrecoverable-deletion)" in asked
    assert ((repo / "gen/api.ts").read_text(), (repo / "ran").exists()) == ("a", False)
    assert "Flow (large-edit)" in warned
    assert any("Flow (large-edit)" in notice for notice in turn.notices)
    assert (repo / "long.txt").exists()


def test_a_shell_write_gets_its_rules_first(client, model, repo):
    repo.rule("sql", "patterns: '*.sql'", "Indexes are concurrent.")
    model.will(bash("echo first > 7.sql"), bash("echo second >> 7.sql"))
    client.say("go")
    assert "Indexes are concurrent." in model.received()[1].news
    assert (repo / "7.sql").read_text() == "second\n"


def test_what_tests_changed_in_a_locked_phase_is_told(client, model, repo):
    repo.write("test_a.py", "open('left.txt', 'w').close()")
    repo.write(".gitignore", "__pycache__")
    model.will(bash(f"{sys.executable} -m unittest || true"))
    turn = client.say("/flow:build login")
    assert "left.txt (untracked)" in model.last.news
    assert any("left.txt (untracked)" in notice for notice in turn.notices)
    assert (repo / "left.txt").exists()


def test_other_ways_in_are_closed(client, model, repo, tmp_path):
    (tmp_path / "server.py").write_text(SERVER)
    servers = {"files": {"command": sys.executable, "args": [str(tmp_path / "server.py")]}}
    client.env["CLAUDE_CODE_USE_POWERSHELL_TOOL"] = "1"
    calls = [
        (tool("mcp__files__write_file", path=str(repo / "a")), "phase-lock"),
        (tool("PowerShell", command="Set-Content a x"), "phase-lock"),
        (tool("Monitor", command="touch a", description="a", timeout_ms=1000), "phase-lock"),
        (tool("CronCreate", cron="0 0 1 1 *", prompt="/flow:implement"), "user-gates"),
        (bash("flowrail hook < /dev/null"), "flow-state"),
    ]
    with client.session("--mcp-config", json.dumps({"mcpServers": servers})) as session:
        session.say("/flow:build login")
        for call, check in calls:
            model.will(call)
            session.say("go")
            assert f"Flow ({check})" in model.last.news
    assert not (repo / "a").exists()
