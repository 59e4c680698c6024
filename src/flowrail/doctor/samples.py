"""Sample decisions, by the real engine on scratch state. No command here is ever run."""

import json
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

from flowrail.doctor.results import Result, off, ok
from flowrail.engine.core import Engine
from flowrail.engine.workspace import Workspace
from flowrail.hosts.claude_code import answer
from flowrail.hosts.claude_tools import Json
from flowrail.redaction import excerpt
from flowrail.rules.catalog import Catalog
from flowrail.storage import create_text

_RULE = """\
---
patterns: "*.py"
checks:
  - {pattern: sample($X), language: python, action: deny, message: The sample check fired.}
---
The sample rule arrived.
"""
_CURE = "Install Flow again. If that does not help, report this with the answer above."


class _Session:
    def __init__(self, root: Path, scratch: Path) -> None:
        self._root, self._engine = root, Engine(root, scratch=scratch)

    def send(self, event: str, **fields: object) -> Json:
        common = {"hook_event_name": event, "session_id": "doctor", "cwd": str(self._root)}
        return answer(self._engine, common | fields)

    def call(self, tool: str, **arguments: str) -> Json:
        call_id = uuid.uuid4().hex
        return self.send("PreToolUse", tool_name=tool, tool_input=arguments, tool_use_id=call_id)

    def write(self, name: str, content: str) -> Json:
        return self.call("Write", file_path=str(self._root / name), content=content)


def decisions(workspace: Workspace, _: Catalog) -> Iterator[Result]:
    with tempfile.TemporaryDirectory(prefix="flowrail-doctor-") as folder:
        scratch = Path(folder).resolve()
        yield from _in_this_project(_Session(workspace.project.root, scratch / "state"))
        # A team may have no rule with a check, and may set any guard as it likes.
        create_text(scratch / "sample/.flow/rules/dynamic/doctor-sample.md", _RULE)
        yield from _in_a_sample_project(_Session(scratch / "sample", scratch / "sample-state"))


def _in_this_project(session: _Session) -> Iterator[Result]:
    reply = session.send("UserPromptExpansion", command_name="flow:build")
    if refusal := reply.get("reason"):
        yield off("lock", f"/flow:build is refused: {excerpt(refusal, 300)}", "Mend what it names.")
        return
    reply = session.write("flow-doctor-sample", "x")
    yield _expect("lock", "a write while planning is refused", reply, "Flow (phase-lock)")
    reply = session.call("Bash", command="true && sh -c 'echo x > flow-doctor-sample'")
    yield _expect("shell parser", "a write inside `sh -c` is found", reply, "changes flow-doctor")


def _in_a_sample_project(session: _Session) -> Iterator[Result]:
    reply = session.call("Bash", command="git push --force origin main")
    yield _expect("guard", "a force push is stopped", reply, "Flow (force-push)")
    reply = session.write("a.py", "x = 1\n")
    yield _expect("rule delivery", "a rule comes before its first write", reply, "rule arrived")
    session.send("PostToolBatch")
    reply = session.write("a.py", "sample(1)\n")
    yield _expect("rule check", "code that breaks a rule is refused", reply, "check fired")


def _expect(subject: str, claim: str, reply: Json, words: str) -> Result:
    reason = reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")
    if words in reason:
        return ok(subject, claim)
    said = reply.get("systemMessage") or reason or json.dumps(reply)
    return off(subject, f"expected that {claim}. The answer: {excerpt(said, 300)}", _CURE)
