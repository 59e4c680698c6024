"""The format of `apply_patch`, with which Codex edits. It has no line numbers, only context.

This reads more than Codex accepts, since a patch that Codex refuses does no harm.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from flowrail.redaction import excerpt
from flowrail.shell.effects import UnreadableError, shown

_HEADER = re.compile(r"\*\*\* (Add|Update|Delete) File: (.+)")
_FRAME = re.compile(r"\*\*\* (Begin Patch|End Patch|Environment ID:.*)|<<['\"]?EOF['\"]?|EOF")
_MOVE, _END_OF_FILE = "*** Move to: ", "*** End of File"


@dataclass
class Hunk:
    anchor: str = ""
    """A line somewhere above it, such as its function's first."""
    lines: list[str] = field(default_factory=list)
    """Each begins with a space, a plus or a minus."""
    is_at_end: bool = False

    @property
    def old(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] != "+"]

    @property
    def new(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] != "-"]


@dataclass
class Section:
    """What a patch does to one file."""

    verb: str
    """Add, Update or Delete."""
    path: str
    moved_to: str = ""
    hunks: list[Hunk] = field(default_factory=lambda: [Hunk()])


def read_patch(text: str) -> list[Section]:
    sections: list[Section] = []
    for number, line in enumerate(_lines(text), 1):
        last = sections[-1] if sections else None
        # Only in an update does a space in front mean anything: it makes the line context.
        marker = line.rstrip() if last and last.verb == "Update" else line.strip()
        if header := _HEADER.fullmatch(marker):
            sections.append(Section(header[1], header[2].strip()))
        elif not (_FRAME.fullmatch(marker) or _is_taken(last, line, marker)):
            raise UnreadableError(
                f"line {number} of its patch is neither a header, such as `*** Update File: PATH`, "
                f"nor part of a change: `{excerpt(shown(line), 60)}`"
            )
    if not sections:
        raise UnreadableError("its patch names no file")
    return sections


def _lines(text: str) -> Iterator[str]:
    return (line.removesuffix("\r") for line in text.strip().replace("\0", "").split("\n"))


def _is_taken(section: Section | None, line: str, marker: str) -> bool:
    if not section or section.verb == "Delete":
        return not marker
    hunk = section.hunks[-1]
    if marker.startswith(_MOVE) and not section.moved_to:
        section.moved_to = marker.removeprefix(_MOVE).strip()
    elif marker.startswith("@@"):
        section.hunks.append(Hunk(marker[3:]))
    elif marker == _END_OF_FILE:
        hunk.is_at_end = True
    elif not line.startswith((" ", "+", "-")) and marker:
        return False
    elif marker or not hunk.is_at_end:
        hunk.lines.append(line if line.startswith((" ", "+", "-")) else " ")
    return True
