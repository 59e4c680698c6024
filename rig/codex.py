"""The real Codex, with a scratch home and an environment built from nothing.

It is driven through `codex app-server`, which tells what each hook did and showed the user.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rig.client import TURN_SECONDS
from rig.install import codex_binary
from rig.model import Json, Model

WITH_PLAIN_TOOLS, WITH_CODE_MODE = "gpt-5.5", "gpt-6.2-sol"

# Every tool is permitted, so that only Flow can stop one.
_SETTINGS = """
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
projects.{project}.trust_level = "trusted"

[features]
apps = false
plugins = false
shell_snapshot = false
daemon_auto_start = false
daemon_updates = false
unbounded_connection_retries = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
request_max_retries = 0
stream_max_retries = 0
"""


@dataclass(frozen=True)
class Turn:
    hooks: list[Json]
    """Codex's own account of each hook that it ran."""

    @property
    def notices(self) -> list[str]:
        return self._entries("warning")

    @property
    def hook_errors(self) -> list[str]:
        return self._entries("error")

    def _entries(self, kind: str) -> list[str]:
        return [e["text"] for hook in self.hooks for e in hook["entries"] if e["kind"] == kind]


class Session:
    def __init__(self, process: subprocess.Popen[str], cwd: Path) -> None:
        self._process, self._cwd = process, str(cwd)
        self._hooks: list[Json] = []
        self.thread, self.pid = "", process.pid
        self.ask("initialize", clientInfo={"name": "rig", "version": "1"})

    def trust_hooks(self) -> None:
        """As the user does in /hooks."""
        hooks = self.ask("hooks/list", cwds=[self._cwd])["data"][0]["hooks"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        self.ask("config/value/write", keyPath="hooks.state", value=state, mergeStrategy="upsert")

    def open(self, how: str = "start", **options: str) -> None:
        """Start, resume or fork a conversation."""
        self.thread = self.ask(f"thread/{how}", cwd=self._cwd, **options)["thread"]["id"]

    def say(self, prompt: str) -> Turn:
        return self._turn("turn/start", input=[{"type": "text", "text": prompt}])

    def compact(self) -> Turn:
        return self._turn("thread/compact/start")

    def ask(self, method: str, **params: object) -> Json:
        request = {"id": method, "method": method, "params": params}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        reply = self._read_until(lambda message: message.get("id") == method)
        assert "result" in reply, reply
        return reply["result"]

    def _turn(self, method: str, **params: object) -> Turn:
        self._hooks = []
        self.ask(method, threadId=self.thread, **params)
        end = self._read_until(
            lambda m: m.get("method") == "turn/completed" and m["params"]["threadId"] == self.thread
        )
        assert not end["params"]["turn"]["error"], end
        return Turn(self._hooks)

    def _read_until(self, is_wanted: Callable[[Json], bool]) -> Json:
        for message in map(json.loads, self._process.stdout or ()):
            if message.get("method") == "hook/completed":
                self._hooks.append(message["params"]["run"])
            if is_wanted(message):
                return message
        raise RuntimeError("Codex ended without an answer.")


class Codex:
    def __init__(self, home: Path, project: Path, model: Model) -> None:
        self.binary, self.cwd = codex_binary(), project
        for folder in ".codex", "tmp":
            (home / folder).mkdir(parents=True)
        settings = _SETTINGS.format(project=json.dumps(str(project)), url=model.url)
        (home / ".codex/config.toml").write_text(settings)
        self.env = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "HOME": str(home),
            "CODEX_HOME": str(home / ".codex"),
            "TMPDIR": str(home / "tmp"),
            "LANG": "C.UTF-8",
        }

    @contextmanager
    def session(self, model: str = WITH_PLAIN_TOOLS, is_trusted: bool = True) -> Iterator[Session]:
        with subprocess.Popen(
            [self.binary, "app-server", "-c", f"model={model}"],
            cwd=self.cwd,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            watchdog = threading.Timer(TURN_SECONDS, process.kill)
            watchdog.start()
            try:
                session = Session(process, self.cwd)
                if is_trusted:
                    session.trust_hooks()
                session.open()
                yield session
                process.communicate()
            finally:
                watchdog.cancel()
                process.kill()
