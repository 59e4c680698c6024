"""A check in a rule: what it looks for, where, and what happens then."""

from dataclasses import dataclass
from enum import StrEnum

from flowrail.events import Action
from flowrail.globs import Glob


class Subject(StrEnum):
    """Each value is the key that holds a check's expression."""

    PATTERN = "pattern"
    REGEX = "regex"
    COMMAND = "command"
    PATH = "path"


@dataclass(frozen=True)
class Check:
    subject: Subject
    expression: str
    action: Action
    message: str
    files: tuple[Glob, ...] = ()
    """Empty for every file. For a `path` check, the paths themselves."""
    grammars: tuple[str, ...] = ()


@dataclass(frozen=True)
class Example:
    text: str
    is_bad: bool
