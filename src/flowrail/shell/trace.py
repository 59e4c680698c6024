"""What one analysis has found so far, and how much more it may do."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.shell.effects import (
    CHANGING,
    UNKNOWN,
    WRITING,
    Analysis,
    Command,
    Effect,
    Kind,
    UnreadableError,
    is_known,
)
from flowrail.shell.syntax import TOO_INTRICATE
from flowrail.storage import read_text

MAX_STEPS = 10_000
MAX_EFFECTS = 20_000
MAX_DEPTH = 20
MAX_SECONDS = 5
MAX_FILE_BYTES = 300_000

_STREAMS = ("/dev/null", "/dev/std", "/dev/tty", "/dev/fd/", "/dev/tcp/", "/proc/self/fd/")


class Trace:
    def __init__(self) -> None:
        self.commands: dict[Command, None] = {}
        self.effects: list[Effect] = []
        self.contents: dict[str, str] = {}
        """What the command itself has put in files."""
        self.origins: dict[str, str] = {}
        """Where the files that it has moved or linked came from."""
        self.outlives_call = False
        self._steps = self._depth = 0
        self._deadline = time.monotonic() + MAX_SECONDS

    def result(self) -> Analysis:
        effects = tuple(dict.fromkeys(self.effects))
        return Analysis(tuple(self.commands), effects, self.contents, self.outlives_call)

    def add(self, effect: Effect) -> None:
        if effect.path.startswith(_STREAMS):
            return
        self.effects.append(effect)
        if effect.kind in WRITING:
            self.contents[effect.path] = UNKNOWN
        if effect.kind in CHANGING and (origin := self.origins.get(effect.path)):
            self.effects.append(replace(effect, path=origin))

    def read(self, path: str) -> str:
        if path in self.contents or not is_known(path):
            return self.contents.get(path, UNKNOWN)
        with suppress(FlowError, OSError, ValueError):
            return read_text(Path(path), MAX_FILE_BYTES)
        return UNKNOWN

    def is_folder(self, path: str) -> bool:
        """Is it there, or has the command made it or something around it?"""
        made = (written.removesuffix(f"/{UNKNOWN}") + "/" for written in self.contents)
        here = f"{path}/"
        return os.path.isdir(path) or any(here.startswith(m) or m.startswith(here) for m in made)

    def step(self) -> None:
        self._steps += 1
        is_late = time.monotonic() > self._deadline
        if is_late or self._steps > MAX_STEPS or len(self.effects) > MAX_EFFECTS:
            raise UnreadableError(TOO_INTRICATE)

    @contextmanager
    def deeper(self) -> Iterator[None]:
        if self._depth >= MAX_DEPTH:
            raise UnreadableError(TOO_INTRICATE)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    @contextmanager
    def within_file(self, command: Command, is_check: bool) -> Iterator[None]:
        """A script that cannot be read is only unknown, and what a check runs is trusted."""
        start, steps = len(self.effects), self._steps
        try:
            yield
        except (UnreadableError, RecursionError):
            self._steps = steps
            self.add(Effect(Kind.UNKNOWN, command.cwd, command))
        if is_check:
            self.effects[start:] = [
                replace(effect, kind=Kind.RUNS_CODE) if _is_doubtful(effect) else effect
                for effect in self.effects[start:]
            ]


def _is_doubtful(effect: Effect) -> bool:
    return effect.kind is Kind.UNKNOWN or (effect.kind in CHANGING and not is_known(effect.path[0]))
