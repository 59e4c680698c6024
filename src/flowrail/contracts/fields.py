"""Reading a contract's YAML so that every key is either used or reported, with its line."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from flowrail.errors import FlowError, Problem
from flowrail.text import did_you_mean

if TYPE_CHECKING:
    from yaml import Node

# An alias repeats a section for a few characters, so the file's size does not bound their number.
MAX_SECTIONS = 1_000


class Fields:
    """One mapping. A faulty value is reported, and its default is used."""

    def __init__(self, node: Node | None, name: str, path: str, within: Fields | None) -> None:
        self.name, self._path = name, path
        self.line: int = node.start_mark.line + 1 if node else 1
        self._sections: list[Fields] = within._sections if within else []
        self._problems: list[Problem] = within._problems if within else []
        self._asked: set[str] = set()
        self._pairs: dict[str, list[tuple[Node, Node]]] = {}
        self._sections.append(self)
        if len(self._sections) > MAX_SECTIONS:
            raise TooLargeError(f"It has over {MAX_SECTIONS:,} sections.")
        if node and _kind(node) == "mapping":
            for key, value in node.value:
                name = key.value if _kind(key) == "scalar" else "?"
                spelling = name.strip().lower().replace("-", "_")
                self._pairs.setdefault(spelling, []).append((key, value))
        elif node and not _is_empty(node):
            self.report("", f"`{name}` must be `key: value` lines, and is not enforced.")

    @property
    def given(self) -> list[str]:
        return list(self._pairs)

    def has(self, key: str) -> bool:
        self._asked.add(key)
        return any(not _is_empty(value) for _, value in self._pairs.get(key, ()))

    def text(self, key: str, default: str = "") -> str:
        if not self.has(key):
            return default
        if len(self._pairs[key]) > 1:
            self.report(key, f"`{key}` is given twice. The last one counts.")
        if _kind(node := self._pairs[key][-1][1]) == "scalar":
            return str(node.value).strip()
        self.report(key, f"`{key}` must be one value.")
        return default

    def required(self, key: str) -> str:
        if not (text := self.text(key)):
            raise FlowError(f"It needs `{key}`.")
        return text

    def texts(self, key: str) -> list[str]:
        nodes = list(self._items(key))
        if any(_kind(node) != "scalar" for node in nodes):
            self.report(key, f"`{key}` has an item that is not text. Put it in quotes.")
        return [node.value.strip() for node in nodes if _kind(node) == "scalar" and node.value]

    def number(self, key: str, default: float, low: float, high: float) -> float:
        if not (text := self.text(key)):
            return default
        with suppress(ValueError):
            if low <= (number := float(text)) <= high:
                return number
        span = f"from {low:,.10g} to {high:,.10g}"
        self.report(key, f"`{key}` must be a number {span}, so {default:,.10g} is used.")
        return default

    def choice(self, key: str, *choices: str) -> str:
        """The first choice is the default."""
        if (word := self.text(key, choices[0]).lower()) in choices:
            return word
        self.report(key, f"`{key}` must be one of {', '.join(choices)}, so {choices[0]} is used.")
        return choices[0]

    def section(self, key: str) -> Fields:
        if self.has(key) and len(self._pairs[key]) > 1:
            self.report(key, f"`{key}` is given twice. Only the last one is enforced.")
        node = self._pairs[key][-1][1] if key in self._pairs else None
        return Fields(node, key, self._path, self)

    def sections(self, key: str) -> list[Fields]:
        """Of a list. One that stands alone is a list of one."""
        self._asked.add(key)
        return [Fields(node, key, self._path, self) for node in self._items(key)]

    def expects(self, *keys: str) -> None:
        """They are known, whether or not they are read."""
        self._asked.update(keys)

    def abandon(self, message: str) -> None:
        self._asked.update(self._pairs)
        self.report("", message)

    def report(self, key: str, message: str) -> None:
        line = self._pairs[key][-1][0].start_mark.line + 1 if key in self._pairs else self.line
        self._problems.append(Problem(self._path, line, message))

    def problems(self) -> list[Problem]:
        """Of the whole file, once it has been read."""
        for section in self._sections:
            for key in section._pairs.keys() - section._asked:
                hint = did_you_mean(key, section._asked)
                section.report(key, f"`{key}` is not enforced by Flow.{hint}")
        return sorted(set(self._problems), key=lambda problem: (problem.line, problem.message))

    def _items(self, key: str) -> Iterator[Node]:
        self._asked.add(key)
        for _, node in self._pairs.get(key, ()):
            yield from node.value if _kind(node) == "sequence" else [node]


class TooLargeError(Exception):
    pass


def _kind(node: Node) -> str:
    return str(vars(type(node))["id"])


def _is_empty(node: Node) -> bool:
    return node.tag.endswith(":null")
