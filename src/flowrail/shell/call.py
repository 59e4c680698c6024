"""One program being called: what a row or a handler is given to say what it does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from flowrail.shell.arguments import Arguments
from flowrail.shell.effects import (
    DOWNLOADED,
    UNKNOWN,
    WITH_SUBJECT,
    Command,
    Effect,
    InvalidSyntaxError,
    Kind,
    is_known,
)
from flowrail.shell.scope import POSITIONAL, Scope
from flowrail.shell.table import Table
from flowrail.shell.trace import Trace

_NOT_A_FILE = re.compile(r"-?$|\w+://")


class Shell(Protocol):
    """The walker, which programs call back into. Both methods return what would be printed."""

    trace: Trace
    table: Table

    def script(self, text: str, scope: Scope, stdin: str) -> str: ...

    def program(self, words: Sequence[str], scope: Scope, stdin: str) -> str: ...


@dataclass
class Call:
    shell: Shell
    command: Command
    scope: Scope
    stdin: str
    arguments: Arguments
    output: str = UNKNOWN

    @property
    def trace(self) -> Trace:
        return self.shell.trace

    @property
    def operands(self) -> list[str]:
        return self.arguments.operands

    def path(self, word: str) -> str:
        return self.scope.path(word)

    def does(self, kind: Kind, *targets: str) -> None:
        """An effect on the given paths or subjects, or else on the folder that the call is in."""
        if targets:
            self.each(kind, targets)
        else:
            self.trace.add(Effect(kind, self.scope.cwd, self.command))

    def each(self, kind: Kind, targets: Iterable[str]) -> None:
        for target in targets:
            if kind in WITH_SUBJECT:
                self.trace.add(Effect(kind, self.scope.cwd, self.command, target))
            elif not _NOT_A_FILE.match(target):
                self.trace.add(Effect(kind, self.path(target), self.command))

    def stores(self, word: str, content: str) -> None:
        """Remember a file's content, in case the same command goes on to run it."""
        if self.path(word) in self.trace.contents:
            self.trace.contents[self.path(word)] = content

    def read(self, word: str) -> str:
        return self.stdin if word in ("-", "/dev/stdin") else self.trace.read(self.path(word))

    def run(self, words: Sequence[str], scope: Scope | None = None) -> str:
        with self.trace.deeper():
            return self.shell.program(words, scope or self.scope, self.stdin) if words else ""

    def run_text(self, text: str, scope: Scope | None = None) -> str:
        """Text that is probably meant for a shell. If it does not parse, it may not have been."""
        try:
            return self.run_script(text, (), scope)
        except InvalidSyntaxError:
            self.does(Kind.UNKNOWN)
            return UNKNOWN

    def run_script(self, text: str, arguments: Sequence[str], scope: Scope | None = None) -> str:
        if not self.can_read(text):
            return UNKNOWN
        inner = replace(scope or self.scope, functions={}).set(POSITIONAL, *arguments)
        return self.shell.script(text, inner, UNKNOWN if text is self.stdin else self.stdin)

    def can_read(self, code: str) -> bool:
        """Code may have unknown parts. When that is all it has, say so."""
        if code.lstrip().startswith(DOWNLOADED):
            self.does(Kind.RUNS_DOWNLOAD)
        if is_known(code) or len(code.strip()) > 1:
            return True
        self.does(Kind.UNKNOWN)
        return False
