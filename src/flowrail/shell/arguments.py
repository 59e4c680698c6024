"""A program's words, as options and operands."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

_OPTION = re.compile(r"--?[^\s-]")


class Option(NamedTuple):
    name: str
    value: str | None
    end: int
    """The position of the next word."""


@dataclass(frozen=True)
class Arguments:
    words: Sequence[str]
    options: list[Option]
    positions: list[int]
    """Of the operands."""

    @classmethod
    def parse(
        cls, words: Sequence[str], with_value: Collection[str], clusters: bool = True
    ) -> Arguments:
        """`clusters` reads `-rf` as two options. Programs such as `go` have one there."""
        options: list[Option] = []
        positions: list[int] = []
        at = 0
        while at < len(words):
            word, at = words[at], at + 1
            if word == "--":
                options.append(Option(word, None, at))
                positions += range(at, len(words))
                break
            if not _OPTION.match(word):
                positions.append(at - 1)
                continue
            for name, value in _split(word, with_value, clusters):
                if value is None and name in with_value and _is_value(words[at : at + 1]):
                    value, at = words[at], at + 1
                options.append(Option(name, value, at))
        return cls(words, options, positions)

    @property
    def operands(self) -> list[str]:
        return [self.words[position] for position in self.positions]

    def has(self, *names: str) -> bool:
        return any(option.name in names for option in self.options)

    def values(self, *names: str) -> list[str]:
        return [o.value for o in self.options if o.name in names and o.value is not None]

    def value(self, *names: str) -> str:
        return "".join(self.values(*names)[-1:])

    def start_of(self, operand: int) -> int:
        return self.positions[operand] if operand < len(self.positions) else len(self.words)

    def before(self, operand: int) -> Arguments:
        """A wrapper's own part, without the command that it runs."""
        end = self.start_of(operand)
        options = [option for option in self.options if option.end <= end]
        return Arguments(self.words, options, self.positions[:operand])

    def rest(self, operand: int) -> list[str]:
        return list(self.words[self.start_of(operand) :])


def _is_value(following: Sequence[str]) -> bool:
    return bool(following) and not re.fullmatch(r"--|--?[a-zA-Z][\w-]*(=.*)?", following[0])


def _split(word: str, with_value: Collection[str], clusters: bool) -> list[tuple[str, str | None]]:
    if word.startswith("--") or not clusters:
        name, equals, value = word.partition("=")
        return [(name, value if equals else None)]
    found: list[tuple[str, str | None]] = []
    for at, letter in enumerate(word[1:40], 2):
        if f"-{letter}" in with_value:
            return [*found, (f"-{letter}", word[at:].removeprefix("=") or None)]
        if not letter.isalnum():
            break
        found.append((f"-{letter}", None))
    return found
