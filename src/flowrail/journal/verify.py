"""Whether the journal is as it was written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from flowrail.journal.log import HEAD_LOST, TORN, Head, Journal, is_torn
from flowrail.journal.seals import Json, unseal


class Kind(StrEnum):
    EDITED = "edited"
    REORDERED = "reordered"
    REMOVED = "removed"
    TRUNCATED = "truncated"
    UNVOUCHED = "unvouched"
    CRASH = "crash"


class Finding(NamedTuple):
    kind: Kind
    text: str


@dataclass
class Verification:
    entries: int = 0
    findings: list[Finding] = field(default_factory=list)

    @property
    def is_intact(self) -> bool:
        return all(finding.kind is Kind.CRASH for finding in self.findings)


def verify(journal: Journal) -> Verification:
    head, files = journal.snapshot()
    walk = _Walk(head)
    for path, content in files.items():
        is_newest = head is not None and path == journal.path(head.file)
        if head and is_newest and is_torn(content[head.size :], head):
            content = content[: head.size]
            walk.note(Kind.CRASH, f"A writer stopped in the middle of entry {head.last + 1}.")
        *lines, stump = content.split(b"\n")
        walk.file(path.name, int(path.stem), [unseal(line, journal.key) for line in lines])
        if stump and not walk.take(unseal(stump, journal.key)):
            walk.note(Kind.TRUNCATED, f"{path.name} is cut off in line {len(lines) + 1}.")
    if head:
        walk.result.findings += _gaps(head, walk.accounted)
    elif files:
        text = "The head is missing, edited or signed with another key, so the end is unknown."
        walk.note(Kind.UNVOUCHED, text)
    return walk.result


class _Walk:
    def __init__(self, head: Head | None) -> None:
        self.result = Verification()
        self.accounted: set[int] = set()
        """The entries that are there, sound or not."""
        self._head = head
        self._macs: dict[int, str] = {}
        self._previous = 0

    def note(self, kind: Kind, text: str) -> None:
        self.result.findings.append(Finding(kind, text))

    def file(self, name: str, number: int, entries: list[Json | None]) -> None:
        unsigned = []
        for line, entry in enumerate(entries, 1):
            if not self.take(entry):
                unsigned.append(line)
            number = entry["n"] if entry else number
            self.accounted.add(number)
            number += 1
        for run in _runs(unsigned):
            self.note(Kind.EDITED, f"{name}, line {_span(run)}: the signature does not match.")

    def take(self, entry: Json | None) -> bool:
        if not entry:
            return False
        number, head = entry["n"], self._head
        if number in self._macs:
            self.note(Kind.REORDERED, f"Entry {number} is there twice.")
        elif number < self._previous:
            self.note(Kind.REORDERED, f"Entry {number} stands after entry {self._previous}.")
        elif entry["prev"] != self._macs.get(number - 1, entry["prev"]):
            self.note(Kind.EDITED, f"Entry {number} does not follow from the one before it.")
        elif head and number == head.last and entry["mac"] != head.last_mac:
            self.note(Kind.EDITED, f"Entry {number} is not the one that the head names.")
        if entry["event"] == TORN:
            self.note(Kind.CRASH, f"A writer stopped in mid-line after entry {number - 1}.")
        elif entry["event"] == HEAD_LOST:
            text = f"The head or the key was lost before entry {number}, so entries may be too."
            self.note(Kind.UNVOUCHED, text)
        self._macs[number], self._previous = entry["mac"], number
        self.accounted.add(number)
        self.result.entries += 1
        return True


def _gaps(head: Head, accounted: set[int]) -> Iterator[Finding]:
    for run in _runs(n for n in range(head.first, head.last + 1) if n not in accounted):
        if run[-1] == head.last:
            yield Finding(Kind.TRUNCATED, f"The end is missing: entry {_span(run)}.")
        else:
            yield Finding(Kind.REMOVED, f"Missing: entry {_span(run)}.")


def _runs(numbers: Iterable[int]) -> Iterator[list[int]]:
    for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        yield [number for _, number in run]


def _span(run: list[int]) -> str:
    return f"{run[0]} to {run[-1]}" if run[1:] else str(run[0])
