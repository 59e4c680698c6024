"""Files to write or remove: shown first, and made only when asked."""

import difflib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from flowrail.errors import FlowError
from flowrail.project import Project
from flowrail.storage import create_text, read_text, rewrite_text

MAX_BYTES = 2_000_000


class Change(NamedTuple):
    path: Path
    before: str | None
    after: str | None


def text_if_there(project: Project, path: Path) -> str | None:
    try:
        return read_text(project.confine(path), MAX_BYTES)
    except FileNotFoundError:
        return None
    except FlowError as error:
        raise FlowError(f"{project.label(path)} cannot be read. {error}") from None


def diff(project: Project, change: Change) -> Iterator[str]:
    before, after = ((text or "").splitlines() for text in change[1:])
    old, new = ("/dev/null" if text is None else project.label(change.path) for text in change[1:])
    return difflib.unified_diff(before, after, old, new, n=1, lineterm="")


def apply(project: Project, changes: Iterable[Change]) -> None:
    """New files come first, so that text is never taken away before it stands somewhere else."""
    for path, before, after in sorted(changes, key=lambda change: change.before is not None):
        real = Path(os.path.realpath(project.confine(path)))
        if after is None:
            path.unlink()
        elif before is not None:
            rewrite_text(real, after)
        elif not create_text(real, after):
            raise FlowError(f"{project.label(path)} has just appeared. Run this again.")
