"""A check in a rule: what it looks for, where, and what happens then."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from flowrail.events import Action
from flowrail.globs import Glob


class Subject(StrEnum):
    """Each value is the key that holds a check's expression."""

    PATTERN = "pattern"
    RULE = "rule"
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
    hint: str = ""
    """A regex. A change whose added lines do not match it is not parsed."""
    unless: str = ""
    """A regex. A file that matches it is left alone."""

    @property
    def syntax_rule(self) -> Any:
        """A `pattern` or a `rule`, as ast-grep takes it."""
        is_rule = self.subject is Subject.RULE
        return json.loads(self.expression) if is_rule else {"pattern": self.expression}


@dataclass(frozen=True)
class Example:
    text: str
    is_bad: bool
