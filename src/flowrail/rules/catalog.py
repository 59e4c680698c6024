"""A project's rules as they are on disk right now."""

from __future__ import annotations

import os
import time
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
from flowrail.storage import read_text

MAX_RULE_BYTES = 200_000
KINDS = ("always", "dynamic")
SUFFIXES = (".instructions.md", ".mdc", ".md")

# A second edit this soon after the first may leave the file's times as they were.
_CLOCK_GRAIN_NS = 2_000_000_000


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
    def keywords(self) -> KeywordIndex:
        return KeywordIndex(self.by_keyword)


class _File(NamedTuple):
    stamp: tuple[int, ...] | None
    text: str | None
    rule: Rule | None
    problems: list[Problem]


class Shelf:
    """Looks at every rule file on each use, and reads only those that changed."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._files: dict[str, _File] = {}
        self._catalog: Catalog | None = None

    def catalog(self) -> Catalog:
        own = self._project.flow / "rules"
        is_shipped = not os.path.isdir(own)
        folder = shipped("rules") if is_shipped else own
        settled = time.time_ns() - _CLOCK_GRAIN_NS
        files = {
            path: self._look_at(path, kind, is_shipped, settled)
            for kind in KINDS
            for path in self._walk(os.path.join(folder, kind), is_shipped, set())
        }
        changed = files.keys() != self._files.keys() or any(
            file.problems is not self._files[path].problems for path, file in files.items()
        )
        if changed or not self._catalog or self._catalog.is_shipped != is_shipped:
            self._catalog = _gather(files, is_shipped)
        self._files = files
        return self._catalog

    def _walk(self, folder: str, trusted: bool, visited: set[str]) -> Iterator[str]:
        real = os.path.realpath(folder)
        if real in visited or not os.path.isdir(real):
            return
        visited.add(real)
        try:
            if not trusted:
                self._project.confine(Path(folder))
            entries = list(os.scandir(folder))
        except (FlowError, OSError):
            yield folder  # Reading it fails in the same way, which reports it.
            return
        for entry in entries:
            name = entry.name.lower()
            if name.startswith(".") or name == "readme.md":
                continue
            if name.endswith(SUFFIXES):
                yield entry.path
            elif entry.is_dir():
                yield from self._walk(entry.path, trusted, visited)

    def _look_at(self, path: str, kind: str, trusted: bool, settled: int) -> _File:
        known, stamp = self._files.get(path), None
        try:
            status = os.stat(path)
            if status.st_ctime_ns < settled:
                stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
            if known and stamp and known.stamp == stamp:
                return known
            text = self._read(Path(path), trusted)
        except (FlowError, OSError) as error:
            cause = f"{error.strerror}." if isinstance(error, OSError) else str(error)
            problems = [Problem(self._project.label(Path(path)), 1, f"{cause} It is not used.")]
            is_known = known and known.problems == problems
            return known if known and is_known else _File(None, None, None, problems)
        if known and known.text == text:
            return known._replace(stamp=stamp)
        label = self._project.label(Path(path))
        return _File(stamp, text, *parse_rule(_name_of(path), label, text, kind == "always"))

    def _read(self, path: Path, trusted: bool) -> str:
        if not trusted:
            self._project.confine(path)
            if path.is_symlink() and not path.resolve().name.lower().endswith(SUFFIXES):
                raise FlowError("This is a link to a file that is not Markdown.")
        return read_text(path, MAX_RULE_BYTES)


def _name_of(path: str) -> str:
    name = os.path.basename(path)
    return next(name[: -len(suffix)] for suffix in SUFFIXES if name.lower().endswith(suffix))


def _gather(files: dict[str, _File], is_shipped: bool) -> Catalog:
    rules: dict[str, Rule] = {}
    problems: list[Problem] = []
    for path in sorted(files):
        problems += files[path].problems
        rule = files[path].rule
        if rule and (first := rules.setdefault(rule.name, rule)) is not rule:
            message = f"{first.path} has the same name, so this rule is off. Rename one."
            problems.append(Problem(rule.path, 1, message))
    return Catalog(rules, tuple(problems), is_shipped)
