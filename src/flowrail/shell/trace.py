"""What one analysis has found so far, and how much more it may do."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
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
    Pipeline,
    UnreadableError,
    is_known,
)
from flowrail.shell.syntax import TOO_INTRICATE
from flowrail.storage import read_text

MAX_PATH = 1_000
MAX_DEPTH = 20
MAX_FILE_BYTES = 300_000

_STREAMS = ("/dev/null", "/dev/std", "/dev/tty", "/dev/fd/", "/dev/tcp/", "/proc/self/fd/")


@dataclass
class Allowance:
    steps: int
    effects: int
    wildcards: int
    """Each may cost a question to git."""
    seconds: float

    def __post_init__(self) -> None:
        self.started = time.monotonic()

    @property
    def time_taken(self) -> float:
        return time.monotonic() - self.started


class Trace:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.pipelines: list[Pipeline] = []
        self.effects: list[Effect] = []
        self.contents: dict[str, str] = {}
        """What the command itself has put in files."""
        self.origins: dict[str, str] = {}
        """Where the files that it has moved came from."""
        self.links: dict[str, str] = {}
        self.outlives_call = False
        self._depth = 0
        self._left = Allowance(steps=10_000, effects=5_000, wildcards=200, seconds=3)
        # Scripts on disk share an allowance of their own, so that a long one refuses nothing.
        self._left_for_files = Allowance(steps=4_000, effects=2_000, wildcards=100, seconds=1.5)

    def result(self) -> Analysis:
        commands, effects = tuple(dict.fromkeys(self.commands)), tuple(dict.fromkeys(self.effects))
        return Analysis(commands, effects, self.contents, self.outlives_call, self.pipelines)

    def add(self, effect: Effect) -> None:
        if effect.path.startswith(_STREAMS):
            return
        if len(effect.path) > MAX_PATH:
            effect = replace(effect, path=effect.path[:MAX_PATH] + UNKNOWN)
        self._left.effects -= 1
        self._left.wildcards -= effect.kind in CHANGING and "*" in effect.path
        if min(self._left.effects, self._left.wildcards) < 0 and effect.kind is not Kind.UNREADABLE:
            raise UnreadableError("it names too many paths")
        self.effects.append(effect)
        if effect.kind in WRITING:
            self.contents[effect.path] = UNKNOWN
        if effect.kind in CHANGING and (self.origins or self.links):
            self._follow(effect)

    def _follow(self, effect: Effect) -> None:
        """After `mv src old`, deleting `old` deletes `src`."""
        folder = effect.path
        while folder:
            is_through_link = folder != effect.path or effect.kind in WRITING
            if origin := self.origins.get(folder) or (is_through_link and self.links.get(folder)):
                self.effects.append(replace(effect, path=origin + effect.path[len(folder) :]))
            folder = folder.rpartition("/")[0]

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
        self._left.steps -= 1
        if self._left.steps < 0:
            raise UnreadableError(TOO_INTRICATE)
        self.check_time()

    def check_time(self) -> None:
        if self._left.time_taken > self._left.seconds:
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
        start, outer = len(self.effects), self._left
        self._left = self._left_for_files
        try:
            yield
        except (UnreadableError, RecursionError):
            self.effects.append(Effect(Kind.UNKNOWN, command.cwd, command))
        finally:
            self._left = outer
        if is_check:
            self.effects[start:] = [
                replace(effect, kind=Kind.RUNS_CODE) if _is_doubtful(effect) else effect
                for effect in self.effects[start:]
            ]


def _is_doubtful(effect: Effect) -> bool:
    return effect.kind is Kind.UNKNOWN or (effect.kind in CHANGING and not is_known(effect.path[0]))
