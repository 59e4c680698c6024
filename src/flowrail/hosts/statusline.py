"""One line for Claude Code's status bar, from the JSON that it sends on stdin."""

import json
import sys
from contextlib import suppress
from pathlib import Path

from flowrail.engine.workspace import Workspace
from flowrail.text import count, printable, shorten

MAX_FOCUS = 40


def main() -> None:
    """The client shows nothing of a command that fails, so a fault is told in the line itself."""
    try:
        sent = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
        line = status_line(*_session_and_folder(sent))
    except Exception:
        line = "Flow: status unknown, run `flowrail doctor`"
    with suppress(OSError):  # The client drops a run when it starts the next.
        sys.stdout.buffer.write(f"{printable(line)}\n".encode(errors="replace"))
        sys.stdout.buffer.flush()


def status_line(session_id: str, start: Path) -> str:
    workspace = Workspace.around(start)
    session = workspace.records(session_id).session
    entry = workspace.sessions(Path(session.home or workspace.project.root)).read().get(session_id)
    catalog = workspace.catalog(session.packages)
    parts = [f"{entry.phase}{' (locked)' * entry.phase.locked}" if entry else "no task"]
    if entry and entry.focus:
        first, *others = entry.focus
        parts.append(shorten(first, MAX_FOCUS) + f" +{len(others)}" * bool(others))
    parts.append(count(len(catalog.rules), "rule"))
    if problems := [*workspace.problems(), *catalog.problems]:
        parts.append(count(len(problems), "fault"))
    return f"Flow: {' · '.join(parts)}"


def _session_and_folder(sent: bytes) -> tuple[str, Path]:
    status = json.loads(sent.strip() or "{}")
    # Hooks go by the folder where the client started, wherever the agent has gone since.
    folder = (status.get("workspace") or {}).get("project_dir") or status.get("cwd") or Path.cwd()
    return status.get("session_id") or "", Path(folder)
