"""The files that `flowrail check` judges, each with its text before and after."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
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


class Revisions(NamedTuple):
    total: int
    each: Iterable[Revision]
    """Read as they are needed."""


class _Entry(NamedTuple):
    place: str
    old_blob: str
    new_blob: str


def whole_files(root: Path, places: Sequence[str], is_wanted: Wanted) -> Revisions:
    paths = {place: f"{root}/{place}" for place in filter(is_wanted, places)}
    plain = {
        p: path for p, path in paths.items() if os.path.isfile(path) and not os.path.islink(path)
    }
    return Revisions(len(plain), (Revision(p, "", _on_disk(path)) for p, path in plain.items()))


def staged(git: Git, is_wanted: Wanted) -> Revisions:
    return _differences(git, "--cached", is_wanted)


def since(git: Git, base: str, is_wanted: Wanted) -> Revisions:
    """From where this branch left the base to the working tree, new files included."""
    if not (commit := git.commit(base)):
        raise FlowError(f"`{base}` is not a commit here. In CI, fetch the whole history.")
    if not (fork := git.ask("merge-base", commit, "HEAD").strip()):
        raise FlowError(f"`{base}` shares no commit with HEAD. In CI, fetch the whole history.")
    old = _differences(git, fork, is_wanted)
    untracked = git.names("ls-files", "--others", "--exclude-standard")
    new = whole_files(Path(git.folder), untracked, is_wanted)
    return Revisions(old.total + new.total, itertools.chain(old.each, new.each))


def _differences(git: Git, against: str, is_wanted: Wanted) -> Revisions:
    entries = [entry for entry in _entries(git, against) if is_wanted(entry.place)]
    return Revisions(len(entries), _read(git, entries))


def _read(git: Git, entries: list[_Entry]) -> Iterator[Revision]:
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


def _on_disk(path: str | Path) -> str:
    with open(path, "rb") as file:
        return _decoded(file.read(min(_MAX_BYTES, os.fstat(file.fileno()).st_size)))


def _decoded(data: bytes) -> str:
    """A binary file has no code to judge."""
    return "" if b"\0" in data else data.decode(errors="replace")
