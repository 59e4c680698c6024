"""Files to write or remove: shown first, and made only when asked."""

import codecs
import difflib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from flowrail.errors import FlowError
from flowrail.project import Project
from flowrail.storage import create_text, read_text, replace_text

MAX_BYTES = 2_000_000


class Change(NamedTuple):
    path: Path
    before: str | None
    after: str | None


def present_text(project: Project, path: Path) -> str | None:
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
            rewrite(real, after)
        elif not create_text(real, after):
            raise FlowError(f"{project.label(path)} has just appeared. Run this again.")


def rewrite(path: Path, text: str) -> None:
    """The file keeps its mode, its line ends and its BOM."""
    mode, saved = path.stat().st_mode, path.read_bytes()
    ending = "\r\n" if saved.count(b"\r\n") * 2 > saved.count(b"\n") else "\n"
    mark = "\ufeff" if saved.startswith(codecs.BOM_UTF8) else ""
    replace_text(path, mark + text.replace("\n", ending))
    path.chmod(mode)
