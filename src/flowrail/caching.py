"""Work that one process keeps for the next, in the user's own state folder."""

import functools
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from flowrail.storage import replace_bytes

Value = TypeVar("Value")

_PACKAGE = os.path.dirname(__file__)
_CODE_BEHIND_IT = ("", "rules", "rules/ranking", "rules/ranking/vocabulary")


@dataclass(frozen=True)
class Cache:
    folder: Path | None = None
    """Without one, nothing is kept."""

    def load(self, name: str, key: str = "") -> Any:
        """None if there is nothing that this code made for this key."""
        with suppress(Exception), open(self._path(name), "rb") as file:
            if pickle.load(file) == (_code_version(), key):
                return pickle.load(file)
        return None

    def save(self, name: str, value: object, key: str = "") -> None:
        with suppress(OSError):
            path = self._path(name)
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_bytes(path, pickle.dumps((_code_version(), key)) + pickle.dumps(value))

    def get(self, name: str, key: str, make: Callable[[], Value]) -> Value:
        value: Value | None = self.load(name, key)
        if value is None:
            self.save(name, value := make(), key)
        return value

    def _path(self, name: str) -> Path:
        if not self.folder:
            raise FileNotFoundError
        return self.folder / f"{name}.pickle"


@functools.cache
def _code_version() -> tuple[object, ...]:
    files = (each for folder in _CODE_BEHIND_IT for each in os.scandir(f"{_PACKAGE}/{folder}"))
    return sys.version, _PACKAGE, sum(each.stat().st_mtime_ns for each in files if each.is_file())
