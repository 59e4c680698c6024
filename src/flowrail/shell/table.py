"""The table of programs. docs/shell.md describes its rows."""

from __future__ import annotations

import fnmatch
import functools
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from flowrail.errors import FlowError
from flowrail.shell.arguments import Arguments
from flowrail.shell.effects import Kind
from flowrail.text import did_you_mean

SETUP_VERBS = ("values", "in", "first", "else")
"""They say how to read a command, and not what it does, so `only` keeps them."""
VERBS = (*SETUP_VERBS, "passes", "runs", "shell", "task", "prints", "lists", "with", *Kind)

_NEED_A_SELECTOR = (*SETUP_VERBS, "runs", "shell", "task", "prints", "lists", "with")
_VALUE_IS_OPTIONAL = ("--dry-run=", "--prune=", "-write=")
_ANY_WORDS = "..."
_OPERAND = re.compile(r"\$(@|in|last|[1-9](\.\.)?)")


class Clause(NamedTuple):
    verb: str
    selectors: tuple[str, ...]


@dataclass(frozen=True)
class Row:
    words: tuple[str, ...]
    options: tuple[str, ...]
    clauses: tuple[Clause, ...]
    only: bool

    @classmethod
    def parse(cls, pattern: str, meaning: str) -> Row:
        rest = pattern.split()[1:]
        clauses = []
        for clause in meaning.strip().removeprefix("only ").split(";"):
            verb, *selectors = clause.split() or [""]
            if verb not in VERBS:
                raise FlowError(f"`{verb}` is not a verb.{did_you_mean(verb, VERBS)}")
            if verb in _NEED_A_SELECTOR and not selectors:
                raise FlowError(f"`{verb}` needs something after it.")
            for selector in selectors:
                if selector.startswith("$") and not _OPERAND.fullmatch(selector):
                    raise FlowError(f"`{selector}` is not one of $@, $1, $2.., $last and $in.")
            clauses.append(Clause(verb, tuple(selectors)))
        return cls(
            words=tuple(word for word in rest if not word.startswith("-")),
            options=tuple(word for word in rest if word.startswith("-")),
            clauses=tuple(clauses),
            only=meaning.strip().startswith("only "),
        )

    @functools.cached_property
    def value_options(self) -> set[str]:
        named = [s for clause in self.clauses for s in clause.selectors if s.startswith("-")]
        tested = [name for option in self.options for name in option.split("|") if "=" in name]
        tested = [name for name in tested if not name.startswith(_VALUE_IS_OPTIONAL)]
        return {name.partition("=")[0] for names in named + tested for name in names.split("|")}

    def taken(self, operands: Sequence[str]) -> int | None:
        """How many of the first operands the row's words match, if they do."""
        at, may_skip = 0, False
        for word in self.words:
            if word == _ANY_WORDS:
                may_skip = True
                continue
            candidates = range(at, len(operands))[: None if may_skip else 1]
            found = next((n for n in candidates if _matches(word, operands[n].lower())), None)
            if found is None:
                return None
            at, may_skip = found + 1, False
        # A last word such as `*` or `*.py` tests an operand, and is no subcommand.
        return at - "".join(self.words[-1:]).startswith("*")

    def has_options(self, arguments: Arguments) -> bool:
        return all(
            any(
                _matches(wanted, name) or _matches(wanted, f"{name}={(value or '').lower()}")
                for name, value, _ in arguments.options
            )
            for wanted in self.options
        )


class Match(NamedTuple):
    clause: Clause
    arguments: Arguments
    """Without the row's subcommand."""


@dataclass(frozen=True)
class Program:
    rows: list[Row]

    @functools.cached_property
    def clusters(self) -> bool:
        """A program with an option such as `-name` does not run its letters together."""
        names = [name for row in self.rows for name in (*row.value_options, *row.options)]
        return not any(re.search(r"(^|\|)-[a-zA-Z][a-z]", name) for name in names)

    def match(self, words: Sequence[str]) -> list[Match]:
        arguments, candidates = self._read(words)
        # The options of a command that is being wrapped are not the wrapper's.
        own = arguments
        for row, taken in candidates:
            for verb, selectors in row.clauses:
                if verb == "runs" and selectors[0].startswith("$"):
                    own = arguments.before(taken + first_operand(selectors[0]))
        matches: list[Match] = []
        for row, taken in candidates:
            if row.has_options(own):
                if row.only:
                    matches = [match for match in matches if match.clause.verb in SETUP_VERBS]
                rest = Arguments(words, own.options, arguments.positions[taken:])
                matches += [Match(clause, rest) for clause in row.clauses]
        return matches

    def _read(self, words: Sequence[str]) -> tuple[Arguments, list[tuple[Row, int]]]:
        """A subcommand tells which options take a value, and that tells the next subcommand."""
        with_value = {name for row in self.rows if not row.words for name in row.value_options}
        while True:
            arguments = Arguments.parse(words, with_value, self.clusters)
            operands = arguments.operands[:20]
            found = [(row, n) for row in self.rows if (n := row.taken(operands)) is not None]
            more = {name for row, _ in found for name in row.value_options} - with_value
            more = more or self._hiding_a_subcommand(arguments, found)
            if not more - with_value:
                return arguments, found
            with_value |= more

    def _hiding_a_subcommand(self, arguments: Arguments, found: list[tuple[Row, int]]) -> set[str]:
        """In `helm --kubeconfig file uninstall`, an option that no row names must take a value."""
        if any(row.words for row, _ in found) or len(arguments.options) > 20:
            return set()
        later = arguments.operands[1:10]
        has_one = any(row.taken([word]) for row in self.rows for word in later)
        before = (
            o for o in arguments.options if o.value is None and o.end == arguments.start_of(0)
        )
        return {option.name for option in list(before)[-1:] if has_one and option.name != "--"}


class Table:
    def __init__(self, own_rows: Mapping[str, str] | None = None) -> None:
        """A team's own rows come after the shipped ones."""
        self.own_rows = own_rows or {}
        self._own = _by_program(self.own_rows.items())
        self._programs: dict[str, Program] = {}

    def find(self, name: str) -> Program | None:
        if name not in self._programs:
            rows = [*shipped_rows().get(name, ()), *self._own.get(name, ())]
            if not rows:
                return None
            self._programs[name] = Program([Row.parse(*row) for row in rows])
        return self._programs[name]


def first_operand(selector: str) -> int:
    return int(selector[1]) - 1 if selector[1].isdigit() else 0


@functools.cache
def shipped_rows(only: tuple[str, ...] = ()) -> dict[str, list[tuple[str, str]]]:
    files = sorted(Path(__file__).with_name("programs").glob("*.toml"))
    tables = (
        tomllib.loads(file.read_text(encoding="utf-8"))
        for file in files
        if not only or file.stem in only
    )
    return _by_program(row for table in tables for row in table.items())


def _by_program(rows: Iterable[tuple[str, str]]) -> dict[str, list[tuple[str, str]]]:
    index: dict[str, list[tuple[str, str]]] = {}
    for pattern, meaning in rows:
        for name in "".join(pattern.lower().split()[:1]).split("|"):
            # A script of the project's is known by its name, wherever it is called from.
            key = f"./{name.rpartition('/')[2]}" if "/" in name else name
            index.setdefault(key, []).append((pattern, meaning))
    return index


def _matches(alternatives: str, word: str) -> bool:
    exact, wild = _alternatives(alternatives)
    return word in exact or any(fnmatch.fnmatchcase(word, pattern) for pattern in wild)


@functools.cache
def _alternatives(text: str) -> tuple[frozenset[str], list[str]]:
    words = [word if word.startswith("-") else word.lower() for word in text.split("|")]
    return frozenset(words), [word for word in words if "*" in word or "?" in word]
