"""A project's rules as they are on disk right now."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from flowrail.errors import FlowError, Problem
from flowrail.project import Project
from flowrail.rules.keywords import KeywordIndex
from flowrail.rules.parsing import parse_rule
from flowrail.rules.rule import Rule
from flowrail.shipped import shipped
from flowrail.storage import Watch, read_text
from flowrail.text import fingerprint

MAX_RULE_BYTES = 200_000
KINDS = ("always", "dynamic")
SUFFIXES = (".instructions.md", ".mdc", ".md")
_NEAR_MISSES = (".txt", ".markdown")


@dataclass(frozen=True)
class Catalog:
    rules: dict[str, Rule]
    problems: tuple[Problem, ...]
    is_shipped: bool

    @cached_property
    def always(self) -> list[Rule]:
        return [rule for rule in self.rules.values() if rule.always]

    @cached_property
    def dynamic(self) -> list[Rule]:
        return [rule for rule in self.rules.values() if not rule.always]

    @cached_property
    def by_keyword(self) -> dict[str, list[Rule]]:
        found: dict[str, list[Rule]] = {}
        for rule in self.dynamic:
            for keyword in rule.keywords:
                found.setdefault(keyword, []).append(rule)
        return found

    @cached_property
    def keywords_version(self) -> str:
        return fingerprint(repr([(rule.name, rule.keywords) for rule in self.dynamic]))

    @cached_property
    def keywords(self) -> KeywordIndex:
        return KeywordIndex(self.by_keyword)


class _File(NamedTuple):
    text: str | None
    rule: Rule | None
    problems: list[Problem]


class Shelf:
    """Reads the rules again whenever a file has changed, and parses only the files that have."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._files: dict[str, _File] = {}
        self._latest: tuple[Watch, Catalog] | None = None

    def catalog(self) -> Catalog:
        if self._latest and self._latest[0].is_unchanged():
            return self._latest[1]
        own, watch = self._project.flow / "rules", Watch()
        watch.add(str(own))
        is_shipped = not os.path.isdir(own)
        folder = shipped("rules") if is_shipped else own
        files = {
            path: self._load(Path(path), Path(os.path.relpath(path, folder)).parts, is_shipped)
            for path in self._walk(str(folder), is_shipped, watch, set())
        }
        is_same = self._latest and files == self._files and self._latest[1].is_shipped == is_shipped
        catalog = self._latest[1] if self._latest and is_same else _gather(files, is_shipped)
        self._files, self._latest = files, (watch, catalog)
        return catalog

    def _walk(self, folder: str, trusted: bool, watch: Watch, visited: set[str]) -> Iterator[str]:
        watch.add(folder)
        real = os.path.realpath(folder)
        if real in visited or not os.path.isdir(real):
            return
        visited.add(real)
        try:
            if not trusted:
                self._project.confine(Path(folder))
            entries = list(os.scandir(folder))
        except (FlowError, OSError):
            yield folder  # Reading it fails too, which reports it.
            return
        for entry in entries:
            name = entry.name.lower()
            if name.startswith(".") or name == "readme.md":
                continue
            if name.endswith(SUFFIXES + _NEAR_MISSES):
                watch.add(entry.path)
                yield entry.path
            elif entry.is_dir():
                yield from self._walk(entry.path, trusted, watch, visited)

    def _load(self, path: Path, within: tuple[str, ...], trusted: bool) -> _File:
        kind = within[0].lower() if within else ""
        try:
            text = self._read(path, trusted)
            if kind not in KINDS:
                raise FlowError("A rule belongs in always/ or dynamic/.")
            if path.name.lower().endswith(_NEAR_MISSES):
                raise FlowError("A rule's name ends in .md.")
        except (FlowError, OSError) as error:
            cause = f"{error.strerror}." if isinstance(error, OSError) else str(error)
            return _File(None, None, [Problem(self._project.label(path), 1, f"{cause} It is off.")])
        if (known := self._files.get(str(path))) and known.text == text:
            return known
        name, label = _name_of(path.name), self._project.label(path)
        return _File(text, *parse_rule(name, label, text, always=kind == "always"))

    def _read(self, path: Path, trusted: bool) -> str:
        # A plain file lies in a folder that the walk has already confined.
        if not trusted and (path.is_symlink() or path.is_dir()):
            target = os.path.realpath(self._project.confine(path))
            if not target.lower().endswith(SUFFIXES) and os.path.isfile(target):
                raise FlowError("This is a link to a file that is not Markdown.")
        return read_text(path, MAX_RULE_BYTES)


def _name_of(name: str) -> str:
    return next(name[: -len(suffix)] for suffix in SUFFIXES if name.lower().endswith(suffix))


def _gather(files: dict[str, _File], is_shipped: bool) -> Catalog:
    rules: dict[str, Rule] = {}
    problems: list[Problem] = []
    for path in sorted(files, key=str.lower):
        problems += files[path].problems
        rule = files[path].rule
        if rule and (first := rules.setdefault(rule.name, rule)) is not rule:
            message = f"{first.path} has the same name, so this rule is off. Rename one."
            problems.append(Problem(rule.path, 1, message))
    return Catalog(rules, tuple(problems), is_shipped)
