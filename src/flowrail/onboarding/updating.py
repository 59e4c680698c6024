"""Bringing the files that Flow wrote up to date, without losing an edit."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from flowrail.engine.scaffold import Files, note_written, read_manifest
from flowrail.errors import FlowError
from flowrail.project import Project
from flowrail.upkeep import changes
from flowrail.upkeep.changes import Change, text_if_there

_OVERLAP = (
    "left alone, because your edits overlap this change of Flow's. "
    "Take what you want of it, and run `flowrail update --keep-mine`."
)


class Update(NamedTuple):
    name: str
    outcome: str = ""
    """Empty if there is nothing new."""
    change: Change | None = None
    is_pending: bool = False
    """It cannot be made. Its change is then the one between Flow's own two texts."""


def plan_update(project: Project, latest: Files, keep_mine: bool) -> Iterator[Update]:
    """A file that was deleted, or that Flow did not write, has no part in it."""
    written = read_manifest(project)
    for name, new in latest.items():
        path, base = project.root / name, written.get(name)
        try:
            present = text_if_there(project, path)
        except (FlowError, OSError) as error:
            if base is not None:
                yield Update(name, f"left alone. {error}", is_pending=True)
            continue
        if present is None:
            continue
        if new in (present, base):
            yield Update(name)  # This also adopts a faithful copy that the manifest lacks.
        elif base is None:
            continue
        elif present == base:
            yield Update(name, "refreshed", Change(path, present, new))
        elif (merged := _merge(present, base, new)) is not None:
            yield Update(name, "merged with your edits", Change(path, present, merged))
        elif keep_mine:
            yield Update(name, "kept as you have it")
        else:
            yield Update(name, _OVERLAP, Change(path, base, new), is_pending=True)


def apply_update(project: Project, updates: list[Update], latest: Files) -> None:
    made = [update for update in updates if not update.is_pending]
    changes.apply(project, [update.change for update in made if update.change])
    note_written(project, {update.name: latest[update.name] for update in made})


def _merge(present: str, base: str, new: str) -> str | None:
    """None on a conflict."""
    with tempfile.TemporaryDirectory(prefix="flowrail-merge-") as scratch:
        sides = {"present": present, "base": base, "new": new}
        for name, text in sides.items():
            Path(scratch, name).write_bytes(text.encode(errors="replace"))
        command = ["git", "merge-file", "--stdout", *sides]
        done = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
    return None if done.returncode else done.stdout.decode()
