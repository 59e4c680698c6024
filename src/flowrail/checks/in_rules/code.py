"""What a change to a file adds that a rule's checks look for."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from flowrail.checks.in_rules.search import search
from flowrail.errors import FlowError
from flowrail.expressions import compiled
from flowrail.globs import best_match
from flowrail.redaction import excerpt
from flowrail.rules.check import Check, Subject
from flowrail.rules.grammars import grammar_of
from flowrail.rules.rule import Rule
from flowrail.text import added_lines, beyond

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
    """A file's text, as all the checks read it."""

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

    def exempting(self, rule: Rule) -> list[tuple[int, str]]:
        lines = (line for line, names in self.exemptions.items() if rule.label in names)
        return [(line, self.lines[line].partition(EXEMPTION)[2].strip()) for line in lines]

    def matches(self, rule: Rule, check: Check) -> list[Match]:
        if check.unless and _holds(check, check.unless, self.text):
            return []
        find = self._by_regex if check.subject is Subject.REGEX else self._by_syntax
        with _in_time(check):
            found = [self._match(start, text) for start, text in find(check)]
        return [match for match in found if not self._is_exempt(rule, match.line)]

    def _match(self, start: int, text: str) -> Match:
        opening = text[:300].partition("\n")[0].split()
        if len(opening) == 1 and opening[0].isidentifier():  # One `any` is like another.
            lead = self.text[max(0, start - 100) : start].rpartition("\n")[2]
            opening += re.findall(r"\w+", lead)[-1:]
        return Match(bisect_right(self._line_ends, start), " ".join(opening))

    def _is_exempt(self, rule: Rule, line: int) -> bool:
        if rule.label in self.exemptions.get(line, ()):
            return True
        # A comment that follows code is about its own line alone.
        is_above = rule.label in self.exemptions.get(line - 1, ())
        return is_above and not re.search(r"\w", self.lines[line - 1].partition(EXEMPTION)[0])

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self.lines))

    @cached_property
    def _lower_case(self) -> str:
        return self.text.lower()

    def _by_syntax(self, check: Check) -> list[tuple[int, str]]:
        is_pattern = check.subject is Subject.PATTERN
        # Most files lack a word that a pattern needs, and are never parsed.
        words = _LITERAL_WORD.findall(check.expression) if is_pattern else []
        if not (self.text and self.grammar and all(w.lower() in self._lower_case for w in words)):
            return []
        return search(self.text, self.grammar, check.syntax_rule, MAX_SECONDS)

    def _by_regex(self, check: Check) -> Iterator[tuple[int, str]]:
        for found in compiled(check.expression).finditer(self.text, timeout=MAX_SECONDS):
            text = found[0].lstrip() or found[0]  # `^\s*` also takes the blank lines above.
            yield found.end() - len(text), text


def has_hint(check: Check, text: str) -> bool:
    return not check.hint or _holds(check, check.hint, text)


def _holds(check: Check, expression: str, text: str) -> bool:
    with _in_time(check):
        return bool(compiled(expression).search(text, timeout=MAX_SECONDS))


@contextmanager
def _in_time(check: Check) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise TooSlowError(f"its {check.subject} did not finish in {MAX_SECONDS} s") from None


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
    def __init__(self, place: str, before: str, after: str, is_prose: bool = False) -> None:
        if max(len(before), len(after)) > MAX_CHARACTERS:
            raise FlowError(f"{place} is over {MAX_CHARACTERS:,} characters")
        self._place, grammar = place, "" if is_prose else grammar_of(place)
        self._before, self._after = Source(before, grammar), Source(after, grammar)

    def violations(self, rule: Rule, check: Check) -> list[Violation]:
        if check.hint and not has_hint(check, self._added_text):
            return []
        if not (matches := self._after.matches(rule, check)):
            return []
        old = (match.opening for match in self._before.matches(rule, check))
        return self._new(rule, check, old, matches)

    def exemptions(self, rule: Rule, check: Check) -> list[Violation]:
        """The ones that this change adds. An old one, with its reason, may move."""
        if not self._after.exemptions:
            return []
        old = (comment for _, comment in self._before.exempting(rule))
        return self._new(rule, check, old, self._after.exempting(rule))

    def _new(
        self, rule: Rule, check: Check, old: Iterable[str], found: Iterable[tuple[int, str]]
    ) -> list[Violation]:
        """Of several alike, those on unchanged lines are the old ones."""
        after = self._after
        ordered = sorted(found, key=lambda each: after.lines[each[0]] in self._added)
        new = sorted({line for line, _ in beyond(old, ordered, key=itemgetter(1))})
        return [Violation(rule, check, self._place, line + 1, after.lines[line]) for line in new]

    @cached_property
    def _added(self) -> Collection[str]:
        return added_lines(self._before.lines, self._after.lines)

    @cached_property
    def _added_text(self) -> str:
        return "\n".join(self._added) if self._before.text else self._after.text
