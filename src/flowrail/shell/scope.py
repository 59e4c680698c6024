"""What the shell remembers from one command to the next."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from flowrail.paths import from_shell, slashed
from flowrail.shell.effects import UNKNOWN, is_known
from flowrail.shell.syntax import Node

MAX_ALTERNATIVES = 8
MAX_FOLDER_LENGTH = 4096
POSITIONAL = "@"

# The agent's shell has much the same environment as Flow. These say where things are.
INHERITED = (
    *("USER", "CLAUDE_PROJECT_DIR", "VIRTUAL_ENV", "GOPATH"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"),
)


def temporary_folder() -> str:
    return (os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp").rstrip("/")


@dataclass(frozen=True)
class Scope:
    cwd: str
    variables: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """A scalar is an array of one. A variable that is missing may have any value."""
    functions: Mapping[str, Node] = field(default_factory=dict)
    folder_stack: tuple[str, ...] = ()
    stops_on_error: bool = False
    scripted: bool = False

    @classmethod
    def at(cls, cwd: str) -> Scope:
        known = {name: os.environ[name] for name in INHERITED if name in os.environ}
        known |= dict.fromkeys(("TMPDIR", "TMP", "TEMP"), temporary_folder())
        known |= dict.fromkeys(("HOME", "USERPROFILE"), os.path.expanduser("~"))
        return cls(slashed(cwd), {name: (value,) for name, value in known.items()})

    def get(self, name: str) -> tuple[str, ...] | None:
        if name.isdigit() and name != "0" and POSITIONAL in self.variables:
            return self.variables[POSITIONAL][int(name) - 1 :][:1]
        return (self.cwd,) if name == "PWD" else self.variables.get(name.replace("*", POSITIONAL))

    def value(self, name: str) -> str:
        return " ".join(self.get(name) or ())

    def set(self, name: str, *values: str) -> Scope:
        return replace(self, variables={**self.variables, name: values})

    def inside(self, folder: str) -> Scope:
        return replace(self.set("OLDPWD", self.cwd), cwd=self.path(folder))

    def path(self, word: str) -> str:
        if word.startswith("~"):
            word = os.path.expanduser(word)
        word = from_shell(word)
        is_absolute = word.startswith("/") or os.path.isabs(word)
        if len(self.cwd) > MAX_FOLDER_LENGTH and not is_absolute:
            return UNKNOWN
        if not is_known(word[:1]):
            return word
        joined = word if is_absolute else f"{self.cwd.rstrip('/')}/{word}"
        # What lies above an unknown folder is unknown too.
        return slashed(os.path.normpath(joined)) if is_known(joined[:1]) else joined


def alternatives(scopes: Iterable[Scope]) -> list[Scope]:
    """The distinct states that the shell may be in. Too many become one that knows less."""
    distinct: list[Scope] = []
    for scope in scopes:
        if scope not in distinct:
            distinct.append(scope)
    if len(distinct) <= MAX_ALTERNATIVES:
        return distinct
    by_folder: dict[str, Scope] = {}
    for scope in distinct:
        other = by_folder.get(scope.cwd, scope)
        agreed = {n: v for n, v in scope.variables.items() if other.variables.get(n) == v}
        by_folder[scope.cwd] = replace(scope, variables=agreed)
    merged = list(by_folder.values())
    return merged if len(merged) <= MAX_ALTERNATIVES else [merged[0], Scope.at(UNKNOWN)]
