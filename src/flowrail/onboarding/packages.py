"""The vocabulary of detection: a folder of the project, a package, and its gates."""

import fnmatch
import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

import yaml

from flowrail.errors import FlowError
from flowrail.project import Project
from flowrail.upkeep.changes import text_if_there

Command = tuple[str, ...]

_PARSERS: dict[str, Callable[[str], object]] = {
    "json": json.loads,
    "toml": tomllib.loads,
    "yaml": yaml.safe_load,
}


@lru_cache(maxsize=16)  # A manifest is asked for a dozen keys.
def _parsed(name: str, text: str) -> object:
    return _PARSERS[name.rpartition(".")[2]](text)


class Kind(StrEnum):
    FORMAT = "format"
    LINT = "lint"
    TYPES = "types"
    TEST = "test"


@dataclass(frozen=True)
class Folder:
    project: Project
    place: str
    """From the project's root, which is `.`."""
    names: frozenset[str]
    """Its files, apart from those that git ignores."""

    def matching(self, pattern: str) -> list[str]:
        if "*" not in pattern:
            return [pattern] * (pattern in self.names)
        return sorted(fnmatch.filter(self.names, pattern))

    def has(self, *patterns: str) -> bool:
        return any(map(self.matching, patterns))

    def text(self, name: str) -> str:
        path = self.project.root / self.place / name
        return (name in self.names and text_if_there(self.project, path)) or ""

    def data(self, name: str, *keys: str) -> Any:
        """The value under some keys of a JSON, TOML or YAML file, or None."""
        try:
            text = self.text(name)
            value = _parsed(name, text) if text else None
        except (ValueError, RecursionError, yaml.YAMLError) as error:
            cause = re.sub(r"\s+", " ", str(error))
            path = posixpath.normpath(f"{self.place}/{name}")
            raise FlowError(f"{path} cannot be read. {cause}") from None
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value


class Monorepo(NamedTuple):
    tool: str
    members: list[str]
    """Globs of folders. One that starts with `!` takes members away."""


@dataclass(frozen=True)
class Package:
    place: str
    gates: dict[Kind, Command] = field(default_factory=dict)
    tools: tuple[str, ...] = ()
    """What a CI machine has to be given."""
    install: tuple[Command, ...] = ()


class Ecosystem(NamedTuple):
    manifests: tuple[str, ...]
    monorepo: Callable[[Folder], Monorepo | None]
    package: Callable[[Folder, Folder], Package]
    """Takes a package's folder, and the top of its workspace, which may be the same."""
    reaches_members: bool = True
    """Whether a gate at the top of a workspace covers the packages below it."""


def strings(value: object) -> list[str]:
    """Of a list or a table's keys, in a manifest that may hold anything."""
    items: Iterable[object] = value if isinstance(value, list | dict) else ()
    return [item for item in items if isinstance(item, str)]


def members_of(table: object) -> Iterator[str]:
    """Cargo and uv describe a workspace in the same way."""
    if isinstance(table, dict):
        yield from strings(table.get("members"))
        yield from (f"!{pattern}" for pattern in strings(table.get("exclude")))
