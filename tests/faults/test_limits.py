"""Input far past each limit in docs/limits.md, given to an engine whose memory is capped."""

import itertools
import json
import subprocess
import sys

import pytest

from flowrail.events import MAX_EVENT_BYTES
from flowrail.hosts.transcript import ClaudeTranscript
from tests.faults.support import Resident
from tests.support import CONTRACT, Said

MEGABYTES = 200
CAPPED = ["sh", "-c", f'ulimit -d {MEGABYTES * 1000} && exec "$@"', "sh"]
NESTED = "[" * 100_000 + "]" * 100_000

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")


@pytest.fixture
def engine(repo, chat):
    chat.reach("planned")
    with Resident(repo, *CAPPED) as capped:
        yield capped


def swollen(message, megabytes=MEGABYTES + 50):
    """In pieces, so that the test does not hold it either."""
    start, end = message.split(b"SWOLLEN")
    return itertools.chain([start], itertools.repeat(b"x" * 10**6, megabytes), [end])


def sparse(path, start=b"", end=b""):
    """A file larger than the cap, which takes no room on the disk."""
    with path.open("wb") as file:
        file.write(start)
        file.seek((MEGABYTES + 50) * 10**6)
        file.write(end or b"\n")
    return path


def test_an_event(repo, engine):
    def write(**arguments):
        return engine.request("PreToolUse", tool_name="Write", **arguments)

    arguments = {"file_path": str(repo / "a.py"), "content": "SWOLLEN"}
    said = engine.reply_to(swollen(write(tool_input=arguments)))
    assert (said.denied, said.checks[0]) == (True, "phase-lock")
    assert "over 10,000,000 bytes" in said.reason
    assert "nests too deeply" in engine.reply_to([write(tool_input=f'{{"a": {NESTED}}}')]).reason
    assert "20,000 texts" in engine.tool("mcp__files__write_file", paths=["a"] * 200_000).reason

    prompt = engine.reply_to(swollen(engine.request("UserPromptSubmit", prompt="SWOLLEN"), 11))
    assert (prompt.blocked, "was not read" in prompt.notice) == (False, True)
    fields = {"command_name": "flow:implement", "command_args": "SWOLLEN"}
    command = engine.reply_to(swollen(engine.request("UserPromptExpansion", **fields), 11))
    assert (command.blocked, engine.entry["phase"]) == (True, "planned")

    engine.command("implement")
    said = engine.reply_to(swollen(write(tool_input=arguments), 11))
    assert (said.denied, said.checks) == (True, ["unreadable-command"])
    assert not engine.write("a.txt", "x" * (MAX_EVENT_BYTES - 1000)).denied


@pytest.mark.parametrize("host", [[], ["--codex"]])
def test_an_event_without_the_resident_engine(repo, chat, host):
    chat.reach("planned")
    arguments = {"session_id": "another", "command": "SWOLLEN"}
    event = chat.fields | {"tool_input": arguments, "hook_event_name": "PreToolUse"}
    command, pipe = [*CAPPED, sys.executable, "-m", "flowrail", "hook", *host], subprocess.PIPE
    with subprocess.Popen(command, cwd=repo.root, stdin=pipe, stdout=pipe) as hook:
        hook.stdin.writelines(swollen(json.dumps(event, indent=1).encode()))
        said = Said(json.loads(hook.communicate()[0]))
    assert (said.denied, said.checks[0]) == (True, "phase-lock")


def test_a_command(engine):
    for command, cause in [
        ("echo " + "x" * 5_000_000, "over 1,000,000 characters"),
        ("echo " + "$(echo " * 5000 + ")" * 5000, "exceeded max depth"),
        ("true && " * 20_000 + "true", "chains or nests too many"),
        ("eval " * 100 + "true", "nests too many"),
        ("touch " + "{a,b}" * 40, "braces give over 1000"),
        ("touch " + "{a," * 3000 + "}" * 3000, "cannot be read"),
    ]:
        said = engine.bash(command)
        assert said.denied, command[:20]
        assert cause in said.reason, command[:20]
    assert engine.bash("ls src/{a,b}/{1..20} && " * 20 + "echo $(echo $(pwd))").raw == {}


def test_the_files_of_a_project(repo, engine):
    laughs = "".join(f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
    repo.rule("sound", "patterns: '*.sql'")
    sparse(repo / ".flow/rules/dynamic/large.md")
    sparse(repo / ".flow/config.local.toml")
    repo.rule("long", "keywords: " + "word, " * 5000)
    repo.rule("deep", "checks: " + "[" * 4500 + "]" * 4500)
    repo.rule("braces", "patterns: " + "{a,b}" * 40)
    repo.rule("laughs", f"name:\n  a0: &a0 x\n{laughs}keywords:\n  *a40")
    repo.write(".flow/notes/echo.md", f"---\nname:\n  a0: &a0 x\n{laughs}kind:\n  *a40\n---\nA.")
    repo.write(".flow/config.toml", f"a = {NESTED[60_000:-60_000]}")
    repo.write(".flow/contract.yaml", f"{CONTRACT}metadata: {NESTED[99_000:-99_000]}")
    said = engine.read("a.sql")
    assert said.rules == ["sound"]
    named = "large.md", "local.toml", "long.md", "deep.md", "braces.md", "laughs.md", "echo.md"
    assert [name for name in (*named, "config.toml", "contract") if name not in said.notice] == []

    sparse(repo / ".flow/login.md")
    assert "The limit is 1,000,000" in engine.command("implement").reason
    assert engine.write("a.py").denied


def test_a_transcript_with_a_row_larger_than_memory(engine, tmp_path):
    first = b'{"parentUuid":null,"promptId":"p1","uuid":"a"}\n'
    huge = b'{"parentUuid":"a","promptId":"p2","message":"', b'","uuid":"b"}\n'
    path = sparse(tmp_path / "t.jsonl", first + huge[0], huge[1])
    assert list(ClaudeTranscript(str(path)).turns()) == ["p2", "p1"]
    assert ClaudeTranscript(str(path)).remarks_since(0) == ([], path.stat().st_size)

    engine.fields["transcript_path"] = str(path)
    replies = [engine.send("UserPromptSubmit", prompt="go", prompt_id=n) for n in ("p2", "p3")]
    assert [said.notice for said in replies] == ["", ""]
