"""What a change to a file adds that a rule's checks look for."""

from __future__ import annotations

import re
import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from flowrail.errors import FlowError
from flowrail.globs import best_match
from flowrail.redaction import excerpt
from flowrail.rules.check import Check, Subject
from flowrail.rules.grammars import grammar_of
from flowrail.rules.rule import Rule

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_CHARACTERS = 1_000_000
MAX_SECONDS = 2
EXEMPTION = "flow-ignore"

_EXEMPTION = re.compile(rf"{EXEMPTION}[ \t]+([^\s:]{{1,200}}):[ \t]*\w")
_LITERAL_WORD = re.compile(r"(?<![$\w])[A-Za-z]\w*", re.ASCII)
_OWN_FILE = re.compile(r"(^|/)\.flow/")


class TooSlowError(FlowError):
    pass


class Match(NamedTuple):
    line: int
    opening: str
    """Its first line, which tells a new match from one that moved or was edited inside."""


class Violation(NamedTuple):
    rule: Rule
    check: Check
    place: str
    line: int = 0
    """From 1. It is 0 for a whole file or a command."""
    source_line: str = ""

    @property
    def text(self) -> str:
        return excerpt(self.source_line.strip(), 120)

    def __str__(self) -> str:
        where = f"{self.place}:{self.line}" if self.line else self.place
        return f"{where}: {self.text}" if self.text else where


@dataclass
class Source:
    """A file's text, parsed at most once however many checks read it."""

    text: str
    grammar: str = ""

    def __post_init__(self) -> None:
        whole_characters = self.text.encode(errors="replace").decode()
        self.text = whole_characters.removeprefix("\ufeff").replace("\r\n", "\n")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def exemptions(self) -> dict[int, list[str]]:
        """The rules that each line's comment exempts from."""
        lines = self.lines if EXEMPTION in self.text else []
        return {n: names for n, line in enumerate(lines) if (names := _EXEMPTION.findall(line))}

    def matches(self, rule: Rule, check: Check) -> list[Match]:
        search = self._by_pattern if check.subject is Subject.PATTERN else self._by_regex
        try:
            return [
                Match(line, " ".join(text.lstrip()[:300].partition("\n")[0].split()))
                for line, text in search(check.expression)
                if not self._is_exempt(rule, line)
            ]
        except TimeoutError:
            raise TooSlowError(f"its {check.subject} took over {MAX_SECONDS} s") from None

    def _is_exempt(self, rule: Rule, line: int) -> bool:
        if rule.label in self.exemptions.get(line, ()):
            return True
        # A comment that follows code is about its own line alone.
        is_above = rule.label in self.exemptions.get(line - 1, ())
        return is_above and not re.search(r"\w", self.lines[line - 1].partition(EXEMPTION)[0])

    @cached_property
    def _tree(self) -> SgNode:
        from ast_grep_py import SgRoot

        return SgRoot(self.text, self.grammar).root()

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self.lines))

    @cached_property
    def _lower_case(self) -> str:
        return self.text.lower()

    def _by_pattern(self, pattern: str) -> Iterator[tuple[int, str]]:
        # Most files lack a word that the pattern needs, and are never parsed.
        if not all(word.lower() in self._lower_case for word in _LITERAL_WORD.findall(pattern)):
            return
        tree, deadline = self._tree, time.monotonic() + MAX_SECONDS
        for node in tree.find_all(pattern=pattern):
            if time.monotonic() > deadline:  # On a very long line, each position is slow to get.
                raise TimeoutError
            yield node.range().start.line, node.text()

    def _by_regex(self, expression: str) -> Iterator[tuple[int, str]]:
        import regex

        for found in regex.finditer(expression, self.text, regex.MULTILINE, timeout=MAX_SECONDS):
            # `^\s*` also takes the blank lines above.
            start = found.end() - len(found[0].lstrip() or found[0])
            yield bisect_right(self._line_ends, start), found[0]


def checks_on(rules: Iterable[Rule], place: str) -> list[tuple[Rule, Check]]:
    """Flow's own files hold the bad examples, so their text is never judged."""
    grammar, is_own = grammar_of(place), _OWN_FILE.search(place)
    return [
        (rule, check)
        for rule in rules
        if place.startswith(rule.scope)
        for check in rule.checks
        if check.subject is not Subject.COMMAND
        and (check.subject is Subject.PATH or not is_own)
        and (not check.grammars or grammar in check.grammars)
        and (not check.files or best_match(check.files, place.removeprefix(rule.scope)))
    ]


def code_checks_on(rules: Iterable[Rule], place: str) -> list[tuple[Rule, Check]]:
    return [pair for pair in checks_on(rules, place) if pair[1].subject is not Subject.PATH]


def path_violations(rules: Iterable[Rule], place: str) -> list[Violation]:
    """What writing the file at all would break."""
    pairs = checks_on(rules, place)
    return [Violation(rule, check, place) for rule, check in pairs if check.subject is Subject.PATH]


class Change:
    def __init__(self, place: str, before: str, after: str) -> None:
        if max(len(before), len(after)) > MAX_CHARACTERS:
            raise FlowError(f"{place} is over {MAX_CHARACTERS:,} characters")
        self._place, grammar = place, grammar_of(place)
        self._before, self._after = Source(before, grammar), Source(after, grammar)

    def violations(self, rule: Rule, check: Check) -> list[Violation]:
        if not (matches := self._after.matches(rule, check)):
            return []
        old = Counter(match.opening for match in self._before.matches(rule, check))
        lines, new = self._after.lines, set()
        # Of several alike, those on unchanged lines are the old ones.
        for match in sorted(matches, key=lambda match: lines[match.line] in self._added):
            old[match.opening] -= 1
            if old[match.opening] < 0:
                new.add(match.line)
        return [self._violation(rule, check, line) for line in sorted(new)]

    def exemptions(self, rule: Rule, check: Check) -> list[Violation]:
        """The ones that this change adds."""
        before, after = (
            [line for line, names in source.exemptions.items() if rule.label in names]
            for source in (self._before, self._after)
        )
        added = [line for line in after if self._after.lines[line] in self._added]
        lines = added or after if len(after) > len(before) else []
        return [self._violation(rule, check, line) for line in lines]

    @cached_property
    def _added(self) -> Counter[str]:
        return Counter(self._after.lines) - Counter(self._before.lines)

    def _violation(self, rule: Rule, check: Check, line: int) -> Violation:
        return Violation(rule, check, self._place, line + 1, self._after.lines[line])
