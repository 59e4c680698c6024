"""What Flow keeps about sessions. It is looked at, and never repaired."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from flowrail.doctor.results import Result, note, off, ok
from flowrail.engine.workspace import Workspace
from flowrail.journal.verify import Kind, verify
from flowrail.rules.catalog import Catalog
from flowrail.text import count, first_few
from flowrail.workflow.sessions import FILE_NAME, Sessions


def folders(workspace: Workspace, _: Catalog) -> Iterator[Result]:
    cures = {
        workspace.state / "sessions": "Make it writable, or point XDG_STATE_HOME elsewhere.",
        workspace.project.flow: "Make it writable. /flow:build keeps the phase there.",
    }
    faults = []
    for folder, cure in cures.items():
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        try:
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            faults.append(off("state", f"{nearest} cannot be written: {error.strerror}", cure))
    yield from faults or [ok("state", f"{workspace.state} can be written")]


def sessions(workspace: Workspace, _: Catalog) -> Iterator[Result]:
    path = workspace.project.flow / FILE_NAME
    if not os.path.lexists(path):
        return
    # Reading a damaged file repairs it, so a copy is read.
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copy(path, scratch, follow_symlinks=False))
        store = Sessions(copy, Path(scratch, "spare.json"))
        entries, is_damaged = store.read(), store.take_recovery_notice()
    if is_damaged:
        cure = "Run `flowrail status`. It keeps the file aside, and restores the last phases."
        yield off("sessions", f".flow/{FILE_NAME} is damaged", cure)
    else:
        yield ok("sessions", f"{count(len(entries), 'session')} with a task")


def journal(workspace: Workspace, _: Catalog) -> Iterator[Result]:
    if not workspace.config().journal_enabled:
        yield note("journal", "it is switched off", "`journal.enabled` decides that.")
    elif (result := verify(workspace.journal)).is_intact:
        yield ok("journal", f"intact. Entries: {result.entries:,}")
    else:
        faults = [finding.text for finding in result.findings if finding.kind is not Kind.CRASH]
        cure = (
            f"See `flowrail journal verify`. To start anew, move {workspace.journal.folder} away."
        )
        yield off("journal", f"not intact. {' '.join(first_few(faults, 2))}", cure)
