"""A folder of dataclasses, one JSON file each, read on first use and saved if changed."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from flowrail.storage import PAGE, overwrite, replace_bytes

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Record = TypeVar("Record", bound="DataclassInstance")

MAX_KEPT = 64


class _Opened(NamedTuple):
    record: object
    content: bytes
    fields: dict[str, Any]
    """As they were read. They share nothing with the record."""


# By path. Most events change few records, and a long session's take time to parse.
_kept: dict[str, _Opened] = {}


class Records:
    """They hold only what can be rebuilt, so a missing or damaged file reads as a fresh record."""

    written_in_place: tuple[str, ...] = ()
    """The endings of names that change at every call, and that nobody reads without the lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._open: dict[str, _Opened] = {}

    def get(self, kind: type[Record], name: str) -> Record:
        if name not in self._open:
            self._open[name] = _open(kind, self._path(name))
        return cast(Record, self._open[name].record)

    def save(self) -> None:
        if len(_kept) > MAX_KEPT:
            _kept.clear()
        for name, opened in self._open.items():
            _kept[self._path(name)] = opened
            if vars(opened.record) == opened.fields:
                continue
            content = json.dumps(vars(opened.record)).encode()
            if name.endswith(self.written_in_place) and len(content) <= PAGE:
                overwrite(self._path(name), content)
            else:
                replace_bytes(Path(self._path(name)), content)

    def _path(self, name: str) -> str:
        return f"{self.folder}/{name}.json"


def _open(kind: type[Record], path: str) -> _Opened:
    try:
        with open(path, "rb", buffering=0) as file:
            content = file.read()
    except FileNotFoundError:
        content = b"{}"
    kept = _kept.pop(path, None)
    fields = kept.fields if kept and kept.content == content else vars(_parsed(kind, content))
    record = kept.record if kept and vars(kept.record) == fields else _parsed(kind, content)
    return _Opened(record, content, fields)


def _parsed(kind: type[Record], content: bytes) -> Record:
    fields = vars(record := kind())
    with suppress(ValueError, AttributeError):
        stored = json.loads(content.decode())
        fields |= {k: stored[k] for k, v in fields.items() if type(stored.get(k)) is type(v)}
    return record
