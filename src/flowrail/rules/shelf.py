"""Reading a project's rules as they are on disk right now."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from flowrail.caching import Cache
from flowrail.errors import FlowError, Problem
from flowrail.project import Project
from flowrail.rules.catalog import Catalog
from flowrail.rules.host_memory import HostMemory, loaded_by_host
from flowrail.rules.note import parse_note
from flowrail.rules.parsing import parse_rule
from flowrail.rules.rule import NOTES, Rule
from flowrail.rules.sources import SWITCHES, Source, sources_of
from flowrail.storage import read_text
from flowrail.text import fingerprint
from flowrail.watching import Stamp, Watch

MAX_RULE_BYTES = 200_000
KINDS = ("always", "dynamic")
SUFFIXES = (".instructions.md", ".mdc", ".md")
EXPORT_MARK = "<!-- Exported by flowrail"

_NEAR_MISSES = (".txt", ".markdown")


class _File(NamedTuple):
    source: Source
    rule: Rule | None
    problems: list[Problem]
    version: str = ""
    stamp: Stamp = None


class Shelf:
    """Looks at the rules again whenever a file has changed, and reads only the files that have."""

    def __init__(self, project: Project, cache: Cache | None = None) -> None:
        self._project, self._cache = project, cache or Cache()
        self._files: dict[str, _File] = {}
        self._latest: tuple[object, Watch, object, Catalog] | None = None

    def catalog(self, on: Collection[str] = SWITCHES, packages: Sequence[str] = ()) -> Catalog:
        request, latest = (tuple(on), tuple(packages)), self._latest
        if latest and latest[0] == request and latest[1].is_unchanged():
            return latest[3]
        watch = Watch()
        watch.add(str(self._project.flow / "rules"))
        sources = sources_of(self._project, on, packages)
        self._files = self._files or self._cache.load("rules") or {}
        files = {
            path: self._file(path, source, watch)
            for source in sources
            for path in sorted(self._paths(source, watch), key=str.lower)
        }
        if any(file is not self._files.get(path) for path, file in files.items() if file.stamp):
            self._cache.save("rules", files)
        memory = loaded_by_host(self._project, packages, watch)
        is_shipped = any(source.name == "shipped" for source in sources)
        content = [(path, *file[:3]) for path, file in files.items()], memory, is_shipped
        is_same = latest and latest[2] == content
        catalog = (
            latest[3] if latest and is_same else _gather(files, memory, is_shipped, self._cache)
        )
        self._files, self._latest = files, (request, watch, content, catalog)
        return catalog

    def look_at_all(self) -> None:
        if latest := self._latest:
            latest[1].look_at_all()

    def _file(self, path: str, source: Source, watch: Watch) -> _File:
        stamp, known = watch.add(path), self._files.get(path)
        if stamp and known and (known.stamp, known.source) == (stamp, source):
            return known
        file = self._load(Path(path), source)
        return file._replace(stamp=stamp if file.version else None)

    def _paths(self, source: Source, watch: Watch) -> Iterator[str]:
        if source.path.name != source.suffix:
            yield from self._walk(str(source.path), source, watch, set())
            return
        watch.add(str(source.path))
        if os.path.isfile(source.path):
            yield str(source.path)

    def _walk(self, folder: str, source: Source, watch: Watch, visited: set[str]) -> Iterator[str]:
        watch.add(folder)
        if not os.path.isdir(folder) or (real := os.path.realpath(folder)) in visited:
            return
        visited.add(real)
        try:
            if not source.is_trusted:
                self._project.confine(Path(folder))
            entries = list(os.scandir(folder))
        except (FlowError, OSError):
            yield folder  # Reading it fails too, which reports it.
            return
        for entry in entries:
            name = entry.name.lower()
            if name.startswith(".") or name == "readme.md":
                continue
            if name.endswith(source.suffix or SUFFIXES + _NEAR_MISSES):
                yield entry.path
            elif entry.is_dir():
                yield from self._walk(entry.path, source, watch, visited)

    def _load(self, path: Path, source: Source) -> _File:
        kind, label = os.path.relpath(path, source.path).split(os.sep)[0], self._project.label(path)
        try:
            text = self._read(path, source)
            if not source.is_foreign and kind.lower() not in KINDS:
                raise FlowError("A rule belongs in always/ or dynamic/.")
            if path.name.lower().endswith(_NEAR_MISSES):
                raise FlowError("A rule's name ends in .md.")
        except (FlowError, OSError) as error:
            cause = f"{error.strerror}." if isinstance(error, OSError) else str(error)
            return _File(source, None, [Problem(label, 1, f"{cause} It is off.")])
        known, version = self._files.get(str(path)), fingerprint(text)
        if known and (known.source, known.version) == (source, version):
            return known
        if source.name == NOTES:
            note, faults = parse_note(name_of(path.name), label, text)
            return _File(
                source, note.as_rule() if note and note.is_current else None, faults, version
            )
        if source.is_foreign and is_exported(text):
            return _File(source, None, [], version)
        always = kind.lower() == "always" if not source.is_foreign else path == source.path
        return _File(source, *parse_rule(name_of(path.name), label, text, always, source), version)

    def _read(self, path: Path, source: Source) -> str:
        # A plain file lies in a folder that the walk has already confined.
        if not source.is_trusted and (path.is_symlink() or path.is_dir()):
            target = os.path.realpath(self._project.confine(path))
            if not target.lower().endswith(SUFFIXES) and os.path.isfile(target):
                raise FlowError("This is a link to a file that is not Markdown.")
        return read_text(path, MAX_RULE_BYTES)


def is_exported(text: str) -> bool:
    return text.startswith("---") and text.partition("\n---\n")[2].lstrip().startswith(EXPORT_MARK)


def name_of(file: str) -> str:
    return next((file[: -len(end)] for end in SUFFIXES if file.lower().endswith(end)), file)


def _gather(files: dict[str, _File], memory: HostMemory, is_shipped: bool, cache: Cache) -> Catalog:
    rules: dict[str, Rule] = {}
    notes: dict[str, Rule] = {}
    problems: list[Problem] = []
    shadowed: list[tuple[Rule, Rule]] = []
    bodies: dict[object, Path] = {}
    for source, rule, faults, *_ in files.values():
        problems += faults
        if rule is None:
            continue
        if rule.is_note:
            notes[rule.name] = rule
            continue
        text, tool = (rule.scope, rule.body, rule.always, rule.globs), source.path
        if bodies.setdefault(text, tool) != tool and source.is_foreign:
            continue  # Teams keep one text for several tools.
        if rule.body and memory.holds(rule.body, rule.always):
            rule = replace(rule, is_loaded_by_host=True)
        first = rules.setdefault(rule.name, rule)
        if first is not rule and first.is_foreign and source.is_foreign:
            rules[rule.path] = replace(rule, name=rule.path)
        elif first is not rule and first.source == rule.source:
            message = f"{first.path} has the same name, so this rule is off. Rename one."
            problems.append(Problem(rule.path, 1, message))
        elif first is not rule:
            shadowed.append((rule, first))
    # An empty file in the overlay has held its name, and that is all it is for.
    with_text = {name: rule for name, rule in rules.items() if rule.body}
    return Catalog(with_text, tuple(problems), is_shipped, tuple(shadowed), notes, cache)
