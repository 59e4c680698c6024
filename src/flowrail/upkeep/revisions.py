"""The files that `flowrail check` judges, each with its text before and after."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from flowrail.checks.in_rules.code import MAX_CHARACTERS
from flowrail.errors import FlowError
from flowrail.git import Git

_BLOBS_AT_ONCE = 200
_PLAIN_FILE = "100"
# Enough to tell that a text is past the limit, at four bytes a character.
_MAX_BYTES = 4 * (MAX_CHARACTERS + 1)

Wanted = Callable[[str], object]


class Revision(NamedTuple):
    place: str
    before: str
    after: str


class _Entry(NamedTuple):
    place: str
    old_blob: str
    new_blob: str


def whole_files(root: Path, places: Sequence[str], is_wanted: Wanted) -> Iterator[Revision]:
    for place in filter(is_wanted, places):
        if (path := root / place).is_file() and not path.is_symlink():
            yield Revision(place, "", _on_disk(path))


def staged(git: Git, is_wanted: Wanted) -> Iterator[Revision]:
    return _differences(git, "--cached", is_wanted)


def since(git: Git, base: str, is_wanted: Wanted) -> Iterator[Revision]:
    """From where this branch left the base to the working tree, new files included."""
    if not (commit := git.commit(base)):
        raise FlowError(f"`{base}` is not a commit here. In CI, fetch the whole history.")
    if not (fork := git.ask("merge-base", commit, "HEAD").strip()):
        raise FlowError(f"`{base}` shares no commit with HEAD. In CI, fetch the whole history.")
    yield from _differences(git, fork, is_wanted)
    untracked = git.names("ls-files", "--others", "--exclude-standard")
    yield from whole_files(Path(git.folder), untracked, is_wanted)


def _differences(git: Git, against: str, is_wanted: Wanted) -> Iterator[Revision]:
    entries = [entry for entry in _entries(git, against) if is_wanted(entry.place)]
    for start in range(0, len(entries), _BLOBS_AT_ONCE):
        some = entries[start : start + _BLOBS_AT_ONCE]
        blobs = git.blobs([blob for entry in some for blob in entry[1:] if blob.strip("0")])
        for place, old, new in some:
            after = _decoded(blobs[new]) if new in blobs else _on_disk(Path(git.folder, place))
            yield Revision(place, _decoded(blobs.get(old, b"")), after)


def _entries(git: Git, against: str) -> Iterator[_Entry]:
    """A blob's id is all zeros where there was no file, or it is on disk only."""
    options = ("--raw", "--no-abbrev", "--find-renames", "--relative")
    fields = iter(git.names("diff", *options, against, "--"))
    for summary in fields:
        _, mode, old, new, status = summary.split()
        place = next(fields)
        if status.startswith(("R", "C")):
            place = next(fields)
        if mode.startswith(_PLAIN_FILE):
            yield _Entry(place, old, new)


def _on_disk(path: Path) -> str:
    with open(path, "rb") as file:
        return _decoded(file.read(min(_MAX_BYTES, os.fstat(file.fileno()).st_size)))


def _decoded(data: bytes) -> str:
    """A binary file has no code to judge."""
    return "" if b"\0" in data else data.decode(errors="replace")
