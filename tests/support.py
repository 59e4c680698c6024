"""A scratch repository, and a conversation that sends the engine what the client would."""

import json
import os
import re
import subprocess
import sys
import time
import uuid
from pathlib import Path

from flowrail.engine.core import Engine
from flowrail.hosts.claude_code import answer

PLAN = "# Login\n\n## API\n- [ ] Add the route\n- [ ] Hash passwords\n\n## UI\n- [ ] Add the form\n"
CONTRACT = """contractspec: "1.0"
dsl_version: "0.4"
kind: agent
name: test
description: For a test.
version: "1"

"""
SHIPPED = sorted(path.stem for path in Path(__file__).parents[1].glob("rules/always/*.md"))


def lines(text):
    """One case to a line. A return arrow stands for a line break within one."""
    return [line.strip().replace("↵", "\n") for line in text.strip().split("\n")]


def dynamic_rules(text):
    return re.findall(r"Dynamic Rule \[([^\]]+)\]", text)


def always_rules(text):
    return re.findall(r"(?m)^Rule \[([^\]]+)\]", text)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


class Repo:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True)
        self.git("init")

    def __truediv__(self, name):
        return self.root / name

    def git(self, *arguments):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=True)
        return done.stdout

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Test")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def rule(self, name, header, body=None, kind="dynamic"):
        text = f"---\n{header}\n---\n{body or f'Text of {name}.'}\n"
        return self.write(f".flow/rules/{kind}/{name}.md", text)

    def contract(self, *process, more=""):
        """`more` goes on under `invariants`."""
        operators = "".join(f"\n    - {operator}" for operator in process if operator)
        return self.write(
            ".flow/contract.yaml", f"{CONTRACT}invariants:\n  process:{operators}{more}"
        )

    def sessions(self):
        return json.loads((self.root / ".flow/SESSIONS.json").read_text())

    def flowrail(self, *arguments, stdin="", **env):
        return subprocess.run(
            [sys.executable, "-m", "flowrail", *arguments],
            cwd=self.root,
            env=os.environ | env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )


class Said:
    def __init__(self, reply):
        specific = reply.get("hookSpecificOutput", {})
        self.raw = reply
        self.context = specific.get("additionalContext", "")
        self.decision = specific.get("permissionDecision", "pass")
        self.denied = self.decision == "deny"
        self.blocked = reply.get("decision") == "block"
        self.reason = specific.get("permissionDecisionReason") or reply.get("reason", "")
        self.notice = reply.get("systemMessage", "")
        self.checks = re.findall(r"(?m)^Flow \(([\w: -]+)\)", self.reason or self.notice)
        self.rules = dynamic_rules(self.reason + self.context)


class Conversation:
    def __init__(self, repo, session="s1", start=None, resident=True, **fields):
        self.repo, self.session = repo, session
        self.engine = Engine(start or repo.root, resident=resident)
        self.fields = {"session_id": session, "cwd": str(start or repo.root)} | fields

    def subagent(self, agent_id="a1", agent_type="general-purpose"):
        return Conversation(self.repo, self.session, agent_id=agent_id, agent_type=agent_type)

    def send(self, name, **fields):
        reply = answer(self.engine, {"hook_event_name": name} | self.fields | fields)
        self.engine.settle()
        return Said(reply)

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def command(self, name, arguments=""):
        return self.send("UserPromptExpansion", command_name=f"flow:{name}", command_args=arguments)

    def tool(self, name, **arguments):
        call = {"tool_name": name, "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}
        return self.send("PreToolUse", **call)

    def write(self, name, content="x"):
        return self.tool("Write", file_path=str(self.repo / name), content=content)

    def read(self, name):
        return self.tool("Read", file_path=str(self.repo / name))

    def bash(self, command):
        """It is judged, and never run."""
        return self.tool("Bash", command=command)

    def end_batch(self):
        return self.send("PostToolBatch")

    def reach(self, phase, plan=PLAN):
        """Walk the workflow as far as a phase, with the task file login.md."""
        steps = {"none": 0, "planning": 1, "planned": 2, "implementing": 3}[phase]
        for command, arguments in [("build", "login"), ("approve", ""), ("implement", "")][:steps]:
            assert not self.command(command, arguments).blocked
            if command == "approve":
                self.repo.write(f".flow/{self.entry['task_file']}", plan)
        return self

    @property
    def entry(self):
        return self.repo.sessions().get(self.session)
