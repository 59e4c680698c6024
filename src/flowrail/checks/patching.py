"""What a patch would do to the files, as the effects and rewrites that any other edit has."""

import os
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate

from flowrail.checks.patches import Hunk, Section, read_patch
from flowrail.checks.rewrites import Rewrite, present_text
from flowrail.shell.effects import Command, Effect, Kind, UnreadableError

PROGRAM = "apply_patch"

_PLAIN = str.maketrans("‐‑‒–—―−‘’‚‛“”„‟", "-------''''\"\"\"\"")  # noqa: RUF001


@dataclass
class Patching:
    effects: list[Effect] = field(default_factory=list)
    rewrites: list[Rewrite] = field(default_factory=list)
    _sources: set[str] = field(default_factory=set)

    def add(self, patch: str, cwd: str) -> None:
        try:
            sections = read_patch(patch)
        except UnreadableError as error:
            self.effects.append(Effect(Kind.UNREADABLE, cwd, Command((PROGRAM,), cwd), str(error)))
            return
        # To delete a file and then add it is how a patch overwrites one.
        last_verbs = {section.path: section.verb for section in sections}
        for section in sections:
            if (section.verb, last_verbs[section.path]) != ("Delete", "Add"):
                self._add_section(section, cwd)

    def _add_section(self, section: Section, cwd: str) -> None:
        def does(kind: Kind, name: str) -> str:
            path = os.path.normpath(os.path.join(cwd, name))
            self.effects.append(Effect(kind, path, Command((PROGRAM, name), cwd)))
            return path

        if section.verb == "Delete":
            does(Kind.DELETES, section.path)
            return
        target = does(Kind.WRITES, section.moved_to or section.path)
        source = does(Kind.MOVES, section.path) if section.moved_to else target
        # Once a patch has changed a file, the disk no longer tells what it holds.
        before = "" if source in self._sources else present_text(source)
        self._sources.add(source)
        self.rewrites.append(Rewrite(target, *_texts(section, before)))


def _texts(section: Section, before: str) -> tuple[str, str]:
    """The whole file, before and after. If the hunks do not fit it, they are judged alone."""
    hunks = section.hunks
    new = _joined([line for hunk in hunks for line in hunk.new])
    if section.verb == "Add":
        return before, new
    lines = before.removesuffix("\n").split("\n") if before else []
    for spelling in str.rstrip, _loosely:
        with suppress(ValueError):
            return before, _joined(_applied(hunks, lines, _Finder(lines, spelling)))
    return _joined([line for hunk in hunks for line in hunk.old]), new


def _joined(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _loosely(line: str) -> str:
    """Codex forgives wrong indentation, and plain punctuation for the typographic kind."""
    return " ".join(line.translate(_PLAIN).split())


class _Finder:
    """Runs of lines are searched for as text, which takes linear time."""

    def __init__(self, lines: Sequence[str], spelling: Callable[[str], str]) -> None:
        self._spelling, spelt = spelling, list(map(spelling, lines))
        self._text = "\n" + _joined(spelt)
        self._offsets = list(accumulate((len(line) + 1 for line in spelt), initial=0))

    def index(self, run: Sequence[str], start: int) -> int:
        wanted = "\n" + _joined(list(map(self._spelling, run)))
        return bisect_left(self._offsets, self._text.index(wanted, self._offsets[start]))


def _applied(hunks: Sequence[Hunk], lines: Sequence[str], finder: _Finder) -> list[str]:
    """Each hunk lies below the one before. One that has nothing to find goes to the very end."""
    result: list[str] = []
    appended: list[str] = []
    copied = start = 0
    for hunk in hunks:
        if hunk.anchor:
            start = finder.index([hunk.anchor], start) + 1
        if not hunk.old:
            appended += hunk.new
            continue
        hunk = _without_gap(hunk)
        if hunk.is_at_end:
            start = max(start, len(lines) - len(hunk.old))
        start = finder.index(hunk.old, start) if hunk.old else start
        result += lines[copied:start]
        for line in hunk.lines:
            if line[0] != "-":
                result.append(line[1:] if line[0] == "+" else lines[start])
            start += line[0] != "+"
        copied = start
    return [*result, *lines[copied:], *appended]


def _without_gap(hunk: Hunk) -> Hunk:
    """An empty last line may only set the hunk off from the next."""
    return Hunk(hunk.anchor, hunk.lines[:-1], hunk.is_at_end) if hunk.lines[-1] == " " else hunk
