"""Merging two edits of a task, line by line.

To `git merge-file`, changes to neighbouring lines conflict, and that is how boxes are ticked.
"""

import re
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from flowrail.errors import FlowError
from flowrail.text import shorten

_ITEM_OR_LOG = re.compile(r"[-*+] \[|\s|$")


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: tuple[str, ...]


def merged(base: str, ours: str, theirs: str) -> str:
    if base in (ours, theirs) or ours == theirs:
        return theirs if base == ours else ours
    old, at, result = base.split("\n"), 0, list[str]()
    hunks = sorted({*_hunks(old, ours.split("\n")), *_hunks(old, theirs.split("\n"))})
    for _, alike in groupby(hunks, key=lambda hunk: hunk[:2]):
        hunk = _as_one(*alike)
        if hunk.start < at:
            raise FlowError(f'both have changed "{shorten(old[hunk.start], 60)}"')
        result += [*old[at : hunk.start], *hunk.lines]
        at = hunk.end
    return "\n".join([*result, *old[at:]])


def _as_one(one: _Hunk, other: _Hunk | None = None) -> _Hunk:
    """Of lines that both sides added at one place, only items and logs can stand together."""
    if not other:
        return one
    shorter, longer = sorted([one.lines, other.lines], key=len)
    if one.start == one.end and longer[: len(shorter)] == shorter:
        return one._replace(lines=longer)
    if one.start == one.end and all(map(_ITEM_OR_LOG.match, shorter + longer)):
        return one._replace(lines=longer + tuple(line for line in shorter if line not in longer))
    raise FlowError(f'both have changed it at "{shorten(" ".join(longer), 60)}"')


def _hunks(old: list[str], new: list[str]) -> list[_Hunk]:
    """Lines are paired apart from their boxes, so that a tick and a log line are two changes."""
    hunks = []
    matcher = SequenceMatcher(None, list(map(_unticked, old)), list(map(_unticked, new)))
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            pairs = zip(range(start, end), new[new_start:new_end], strict=True)
            hunks += [_Hunk(at, at + 1, (line,)) for at, line in pairs if line != old[at]]
        else:
            hunks.append(_Hunk(start, end, tuple(new[new_start:new_end])))
    return hunks


def _unticked(line: str) -> str:
    return line.replace("[x]", "[ ]", 1).replace("[X]", "[ ]", 1)
