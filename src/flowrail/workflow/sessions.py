"""`.flow/SESSIONS.json`: the phase, task and focus of each session in the workflow."""

from __future__ import annotations

import functools
import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from flowrail.errors import FlowError
from flowrail.phase import Phase
from flowrail.storage import create_text, locked, read_text, replace_text
from flowrail.workflow.task_files import is_task_name

FILE_NAME = "SESSIONS.json"
MAX_BYTES = 10_000_000
IGNORED = (f"{FILE_NAME}*", "config.local.toml", "rules.local/", "*.lock", "*.tmp")


@dataclass(frozen=True)
class Entry:
    phase: Phase
    task_file: str
    focus: tuple[str, ...] = ()
    parent: str | None = None
    seen: float | None = None
    """When the session was last active, to the nearest few minutes."""
    other: Mapping[str, Any] = field(default_factory=dict)
    """Keys that this version does not know, kept as they were."""

    def is_live(self, now: float, claim_hours: float) -> bool:
        return self.seen is None or now - self.seen < claim_hours * 3600


class Sessions:
    """The file, with a spare copy outside the project so that losing it never lifts a lock."""

    def __init__(self, path: Path, spare: Path) -> None:
        self.path, self._spare = path, spare
        self._recovery_notice = spare.with_suffix(".notice")

    def read(self) -> Mapping[str, Entry]:
        try:
            return self._read_file()
        except (FlowError, ValueError):
            with self.edit() as entries:
                return entries

    @contextmanager
    def edit(self) -> Iterator[dict[str, Entry]]:
        ensure_ignored(self.path.parent)
        with locked(self.path.with_name(f"{FILE_NAME}.lock")):
            try:
                entries = dict(self._read_file())
            except (FlowError, ValueError):
                entries = self._recover()
            yield entries
            text = _render(entries)
            replace_text(self.path, text)
            # A sandboxed `flowrail focus` may write the project and nothing else.
            with suppress(OSError):
                self._spare.parent.mkdir(parents=True, exist_ok=True)
                replace_text(self._spare, text)

    def take_recovery_notice(self) -> str:
        """It waits on disk, because whoever recovers the file may not be able to show it."""
        with suppress(FileNotFoundError):
            notice = self._recovery_notice.read_text(encoding="utf-8")
            self._recovery_notice.unlink()
            return notice
        return ""

    def _read_file(self) -> Mapping[str, Entry]:
        if self.path.is_symlink():
            raise FlowError("It is a link.")
        try:
            entries = _parse(read_text(self.path, MAX_BYTES))
        except FileNotFoundError:
            return self._read_spare()
        # Flow takes a session out of both files at once, so this one has lost it.
        spare = self._read_spare().items()
        lost = {name: entry for name, entry in spare if name not in entries and entry.phase.locked}
        return {**entries, **lost}

    def _read_spare(self) -> Mapping[str, Entry]:
        try:
            return _parse(read_text(self._spare, MAX_BYTES))
        except (OSError, FlowError, ValueError):
            return {}

    def _recover(self) -> dict[str, Entry]:
        text = ""
        if self.path.is_file() and not self.path.is_symlink():
            with self.path.open(encoding="utf-8", errors="replace") as file:
                text = file.read(MAX_BYTES)
        # A session that only the damaged file knows is locked, since its phase cannot be told.
        named = re.findall(r'"([\w-]{1,100})"\s*:\s*\{', text)
        entries = dict.fromkeys(named, Entry(Phase.PLANNING, "recovered.md"))
        entries.update(spare := self._read_spare())
        outcome = (
            "the last phases that Flow saved are restored"
            if spare
            else "with no spare copy at hand, only the sessions that it still names are locked"
        )
        aside = self.path.with_name(f"{FILE_NAME}.damaged-{time.time_ns()}")
        os.replace(self.path, aside)
        replace_text(self.path, _render(entries))
        with suppress(OSError):
            create_text(
                self._recovery_notice,
                f".flow/{FILE_NAME} was damaged. It is kept as {aside.name}, and {outcome}. "
                "/flow:phase shows this session's.",
            )
        return entries


def ensure_ignored(flow: Path) -> bool:
    """Keep personal state out of git. True when the ignore file had to be made or extended."""
    path = flow / ".gitignore"
    if create_text(path, "".join(f"{line}\n" for line in IGNORED)):
        return True
    if path.is_symlink():
        return False
    present = path.read_bytes()
    missing = [line for line in IGNORED if line.encode() not in present.split()]
    if missing:
        with path.open("ab") as file:
            file.write("\n".join(["", *missing, ""]).encode())
    return bool(missing)


@functools.lru_cache(maxsize=4)
def _parse(text: str) -> Mapping[str, Entry]:
    try:
        return {session: _entry(dict(stored)) for session, stored in json.loads(text).items()}
    except (AttributeError, KeyError, TypeError, RecursionError) as error:
        raise ValueError(error) from None


def _entry(stored: dict[str, Any]) -> Entry:
    phase, task_file = Phase(stored.pop("phase").lower()), stored.pop("task_file")
    if not is_task_name(task_file):
        raise ValueError(task_file)
    focus, seen = stored.pop("focus", None) or [], stored.pop("seen", None)
    return Entry(
        phase,
        task_file,
        focus=(focus,) if isinstance(focus, str) else tuple(map(str, focus)),
        parent=stored.pop("parent", None),
        seen=None if seen is None else float(seen),
        other=stored,
    )


def _render(entries: Mapping[str, Entry]) -> str:
    stored = {
        session: {key: value for key, value in vars(entry).items() if key != "other"}
        | dict(entry.other)
        for session, entry in entries.items()
    }
    return json.dumps(stored, indent=2) + "\n"
