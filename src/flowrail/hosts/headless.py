"""Running the user's own Claude Code on one prompt, with Flow loaded."""

import json
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.hosts.claude_tools import Json, tool_call
from flowrail.processes import on_path, outside_session
from flowrail.redaction import excerpt
from flowrail.shipped import plugin_root

_USAGE_KEYS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_LISTING_SECONDS = 60


@dataclass(frozen=True)
class Result:
    answer: str
    tool_calls: list[str]
    tokens: int
    usd: float


class Client:
    def __init__(self, options: Sequence[str], settings: dict[str, str]) -> None:
        if not (program := on_path("claude")):
            raise FlowError("`claude` is not on PATH.")
        self._command, self._options = [program], options
        self._env = outside_session() | settings
        if plugin := plugin_root():
            self._command.append(f"--plugin-dir={plugin}")
            self._env["FLOW_PYTHON"] = sys.executable

    def require_flow(self, folder: Path) -> None:
        """This calls no model."""
        listing = self._run(["plugin", "list", "--json"], folder, "", _LISTING_SECONDS).stdout
        with suppress(ValueError, LookupError, TypeError):
            if any(p["id"].startswith("flow@") and p["enabled"] for p in json.loads(listing)):
                return
        raise FlowError("Claude Code would not load Flow in a new worktree. Install it as a user.")

    def say(self, prompt: str, folder: Path, seconds: float) -> Result:
        options = [
            "-p",
            "--output-format=stream-json",
            "--verbose",
            "--permission-mode=acceptEdits",
        ]
        done = self._run([*options, *self._options], folder, prompt, seconds)
        events = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
        last: Json = next((event for event in reversed(events) if event["type"] == "result"), {})
        if not last or last.get("is_error"):
            cause = last.get("result") or last.get("subtype") or done.stderr or "it gave no result"
            raise FlowError(excerpt(cause, 200))
        usages = last.get("modelUsage", {}).values()
        return Result(
            answer=last.get("result", ""),
            tool_calls=[call for event in events for call in _calls(event)],
            tokens=sum(usage.get(key, 0) for usage in usages for key in _USAGE_KEYS),
            usd=last.get("total_cost_usd", 0),
        )

    def _run(
        self, arguments: Sequence[str], folder: Path, stdin: str, seconds: float
    ) -> subprocess.CompletedProcess[str]:
        with subprocess.Popen(
            [*self._command, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=self._env,
            encoding="utf-8",
            errors="replace",
        ) as client:
            try:
                output, complaint = client.communicate(stdin, seconds)
            except subprocess.TimeoutExpired:
                raise FlowError(f"it took over {seconds:g} s") from None
            finally:
                client.terminate()  # Not killed, so that it ends what it has started.
        return subprocess.CompletedProcess(arguments, client.returncode, output, complaint)


def _calls(event: Json) -> list[str]:
    blocks = event["message"]["content"] if event["type"] == "assistant" else []
    calls = (tool_call("", b["name"], b["input"]) for b in blocks if b["type"] == "tool_use")
    return [f"{call.name} {call.script.text if call.script else ''}" for call in calls]
