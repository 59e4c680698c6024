"""The real client, with a scratch home and an environment built from nothing."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rig.install import client_binary
from rig.model import Json, Model

PLUGIN = Path(__file__).resolve().parents[1]
TURN_SECONDS = 180


def package_settings() -> dict[str, str]:
    """The launcher's installers need those of the machine."""
    prefixes = ("PIP_", "UV_", "SSL_CERT_", "REQUESTS_CA_BUNDLE")
    return {name: value for name, value in os.environ.items() if name.startswith(prefixes)}


@dataclass(frozen=True)
class Turn:
    events: list[Json]

    @property
    def session_id(self) -> str:
        return str(self.events[-1]["session_id"])

    @property
    def result(self) -> str:
        return str(self.events[-1].get("result", ""))

    @property
    def notices(self) -> list[str]:
        """What hooks showed the user."""
        outputs = [e["output"] for e in self.events if e.get("subtype") == "hook_response"]
        replies = [json.loads(output) for output in outputs if output.startswith("{")]
        return [reply["systemMessage"] for reply in replies if "systemMessage" in reply]

    @property
    def hook_errors(self) -> list[Json]:
        responses = [e for e in self.events if e.get("subtype") == "hook_response"]
        return [response for response in responses if response["outcome"] != "success"]


class Session:
    """One running client, which takes prompt after prompt."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def say(self, prompt: str) -> Turn:
        assert self.process.stdout
        message = {"type": "user", "message": {"role": "user", "content": prompt}}
        print(json.dumps(message), file=self.process.stdin, flush=True)
        watchdog = threading.Timer(TURN_SECONDS, self.process.kill)
        watchdog.start()
        try:
            events = []
            for line in self.process.stdout:
                events.append(json.loads(line))
                if events[-1]["type"] == "result":
                    return Turn(events)
        finally:
            watchdog.cancel()
        raise RuntimeError(f"The client ended without a result, after {events[-3:]}")


class Client:
    def __init__(self, home: Path, cwd: Path, model: Model) -> None:
        self.binary, self.cwd = client_binary(), cwd
        self.plugins = [PLUGIN]
        home.mkdir(parents=True, exist_ok=True)
        self.env = package_settings() | {
            "PATH": os.pathsep.join([str(self.binary.parent), os.defpath, "/usr/local/bin"]),
            "HOME": str(home),
            "TMPDIR": str(home),
            "CLAUDE_CODE_TMPDIR": str(home),
            "LANG": "C.UTF-8",
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "scripted",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "FLOW_PYTHON": sys.executable,
        }

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.binary, *arguments],
            cwd=self.cwd,
            env=self.env,
            input="",
            capture_output=True,
            encoding="utf-8",
            timeout=TURN_SECONDS,
        )

    def command(self, options: Sequence[str]) -> list[str]:
        """Every tool is permitted, so that only Flow can stop one."""
        return [
            *(str(self.binary), *options, "--permission-mode=acceptEdits"),
            "--allowedTools=Agent,Bash,Edit,EnterWorktree,NotebookEdit,Read,Skill,Write",
            *(f"--plugin-dir={plugin}" for plugin in self.plugins),
        ]

    @contextmanager
    def session(self, *options: str) -> Iterator[Session]:
        streams = ["--input-format=stream-json", "--output-format=stream-json"]
        with subprocess.Popen(
            self.command(["-p", *streams, "--verbose", "--include-hook-events", *options]),
            cwd=self.cwd,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            try:
                yield Session(process)
                process.communicate(timeout=TURN_SECONDS)
            finally:
                process.kill()

    def say(self, prompt: str, *options: str) -> Turn:
        """One prompt, in a client of its own."""
        with self.session(*options) as session:
            return session.say(prompt)
