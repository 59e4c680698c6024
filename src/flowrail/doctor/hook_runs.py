"""The runs of hooks that Claude Code's transcripts record."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from flowrail.hosts.claude_tools import Json
from flowrail.project import Project
from flowrail.rules.host_memory import config_folder
from flowrail.text import tokens_in

# The client cuts a longer name here, and adds a hash.
_MAX_FOLDER_NAME = 200
_OUTCOMES = ("hook_success", "hook_non_blocking_error", "hook_cancelled")
# On other events, plain output does not reach the model.
_PLAIN_OUTPUT_IS_CONTEXT = ("SessionStart", "UserPromptSubmit", "UserPromptExpansion")


class Run(NamedTuple):
    event: str
    name: str
    ms: float | None
    outcome: str = "hook_success"
    timed_out: bool = False
    tokens: int = 0


def runs_since(project: Project, since: float) -> tuple[list[Run], int]:
    """Also returns how many transcripts they are from."""
    runs: dict[tuple[str, ...], Run] = {}
    used: set[Path] = set()
    for path in _transcripts(project):
        for row in _hook_rows(path, since):
            # Two projects whose paths differ only in punctuation share a folder.
            if Path(str(row.get("cwd"))).is_relative_to(project.checkout):
                used.add(path)
                for occasion, run in _runs(row):
                    # A fork repeats its parent's rows, and a stop's summary those before it.
                    runs.setdefault((occasion, run.event, run.name), run)
    return list(runs.values()), len(used)


def _transcripts(project: Project) -> Iterator[Path]:
    """Also of subagents, and of sessions that began in a folder below."""
    name = re.sub(r"[^A-Za-z0-9]", "-", str(project.checkout))[:_MAX_FOLDER_NAME]
    return config_folder().glob(f"projects/{name}*/**/*.jsonl")


def _hook_rows(path: Path, since: float) -> Iterator[Json]:
    with suppress(OSError), path.open("rb") as file:
        for line in file if path.stat().st_mtime >= since else ():
            if b'"hookEvent"' in line or b'"hookInfos"' in line:
                with suppress(ValueError, TypeError, KeyError, RecursionError):
                    row = json.loads(line)
                    if datetime.fromisoformat(row["timestamp"]).timestamp() >= since:
                        yield row


def _runs(row: Json) -> Iterator[tuple[str, Run]]:
    match row:
        case {"attachment": {"type": kind, "hookEvent": str(event), "command": str(name)} as run}:
            if kind in _OUTCOMES:
                tokens = tokens_in(_context(event, str(run.get("stdout", ""))))
                occasion = str(run.get("toolUseID") or row.get("uuid"))
                yield occasion, Run(event, name, _ms(run), kind, bool(run.get("timedOut")), tokens)
        case {"subtype": "stop_hook_summary", "hookInfos": [*hooks]}:
            event = "SubagentStop" if row.get("isSidechain") else "Stop"
            occasion = str(row.get("toolUseID") or row.get("uuid"))
            for hook in hooks:
                if isinstance(hook, dict):
                    yield occasion, Run(event, str(hook.get("command")), _ms(hook))


def _ms(run: Json) -> float | None:
    return value if isinstance(value := run.get("durationMs"), int | float) else None


def _context(event: str, output: str) -> str:
    with suppress(ValueError, RecursionError):
        match json.loads(output):
            case {"hookSpecificOutput": {"additionalContext": str(context)}}:
                return context
            case dict():
                return ""
    return output if event in _PLAIN_OUTPUT_IS_CONTEXT else ""
