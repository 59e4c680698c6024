"""Sweeping up what ended sessions leave behind. Rules, plans and live locks are never touched."""

import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from flowrail.engine.records import SUBAGENT_PREFIX
from flowrail.engine.workspace import Workspace
from flowrail.text import columns, count

IDLE_DAYS = 7
LEFTOVER_DAYS = 1


def clean_up(workspace: Workspace, apply: bool, keep: str = "") -> str:
    store = workspace.sessions(workspace.project.root)
    # A session that can still be resumed keeps its phase, however old it is.
    ended = [
        session
        for session, entry in store.read().items()
        if session != keep
        and not entry.is_live(time.time(), IDLE_DAYS * 24)
        and not os.path.exists(workspace.records(session).session.transcript)
    ]
    idle = [
        folder
        for folder in _untouched(workspace.state.glob("sessions/*"), IDLE_DAYS)
        if folder.name in ended or not (folder.name == keep or _has_task(workspace, folder.name))
    ]
    leftovers = _leftovers(workspace.state, besides=set(idle))
    findings = [
        (len(idle), "session cache", f"idle for over {IDLE_DAYS} days"),
        (len(leftovers), "leftover file", "old subagent ledgers, logs and markers"),
        (len(ended), "workflow record", "the conversation can no longer be resumed"),
    ]
    lines = columns([(count(number, noun), why) for number, noun, why in findings if number])
    if not lines:
        return "Nothing to clean up."
    if not apply:
        return "\n".join(["Would remove:", *lines, "This was a dry run. Add --apply to remove."])
    if ended and store.path.exists():
        with store.edit() as entries:
            for session in ended:
                entries.pop(session, None)
    for folder in idle:
        shutil.rmtree(folder, ignore_errors=True)
    for path in leftovers:
        path.unlink(missing_ok=True)
    return "\n".join(["Removed:", *lines])


def _has_task(workspace: Workspace, session_id: str) -> bool:
    home = workspace.records(session_id).session.home
    return session_id in workspace.sessions(Path(home or workspace.project.root)).read()


def _leftovers(state: Path, besides: set[Path]) -> list[Path]:
    files = (
        path
        for pattern in (f"{SUBAGENT_PREFIX}*.json", "*.tmp", "*.log")
        for path in state.glob(f"sessions/*/{pattern}")
        if path.parent not in besides
    )
    return _untouched(files, LEFTOVER_DAYS) + _untouched(state.glob("clients/*"), IDLE_DAYS)


def _untouched(paths: Iterable[Path], days: int) -> list[Path]:
    old = []
    for path in paths:
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - days * 86_400:
                old.append(path)
    return old
