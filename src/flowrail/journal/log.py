"""The journal on disk: files of signed lines, each of which names the one before it.

A chain cannot show that its end is gone, so a signed head says where it begins and ends.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from flowrail.journal.seals import Json, key_at, seal, unseal
from flowrail.storage import locked, overwrite

FORMAT = 1
FILES = 8
TORN, HEAD_LOST = "torn line", "head lost"


@dataclass
class Head:
    first: int = 1
    """The oldest entry that has not been dropped for room."""
    last: int = 0
    last_mac: str = ""
    file: int = 1
    """A file is named by its first entry."""
    size: int = 0


class Journal:
    def __init__(self, folder: Path, key_path: Path) -> None:
        self.folder, self._key_path = folder, key_path
        self._head_path, self._lock_path = folder / "head", folder / "lock"

    @cached_property
    def key(self) -> bytes:
        return key_at(self._key_path)

    def append(self, entry: Json, max_bytes: float) -> int:
        if not self._head_path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
        with locked(self._lock_path):
            if not (head := self._head()):
                vars(self).pop("key", None)  # It may have been deleted, and made again.
                head = self._head() or self._new_head()
            if _size(self.path(head.file)) != head.size:
                self._recover(head)
            if head.size >= max_bytes / FILES:
                self._start_file(head)
                self._make_room(head, max_bytes - max_bytes / FILES)
            self._write(head, entry)
        return head.file

    def snapshot(self) -> tuple[Head | None, dict[Path, bytes]]:
        """As it is at one moment, whoever is appending."""
        if not self.folder.is_dir():
            return None, {}
        with locked(self._lock_path):
            return self._head(), {path: path.read_bytes() for path in self._files()}

    def entries(self, containing: bytes = b"") -> Iterator[Json]:
        """The sound ones, oldest first."""
        for path in self._files():
            with suppress(FileNotFoundError), path.open("rb") as file:
                lines = (line.rstrip(b"\n") for line in file if containing in line)
                yield from filter(None, (unseal(line, self.key) for line in lines))

    def terms(self) -> dict[str, Json]:
        """What the checks were set to, by the name that entries give it."""
        found: dict[str, Json] = {}
        for entry in self.entries(containing=b'"event":"terms"'):
            found[entry["terms"]] = entry
        return found

    def path(self, file: int) -> Path:
        return self.folder / f"{file:010}.jsonl"

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]" * 10 + ".jsonl"))

    def _head(self) -> Head | None:
        with suppress(FileNotFoundError):
            if fields := unseal(self._head_path.read_bytes().rstrip(), self.key):
                return Head(**fields["head"])
        return None

    def _save(self, head: Head) -> None:
        line, _ = seal({"format": FORMAT, "head": vars(head)}, self.key)
        overwrite(self._head_path, line)

    def _write(self, head: Head, entry: Json) -> None:
        stamp = {"n": head.last + 1, "prev": head.last_mac, "at": round(time.time(), 3)}
        line, mac = seal(stamp | entry, self.key)
        with open(self.path(head.file), "ab") as file:
            file.write(line + b"\n")
            head.last, head.last_mac, head.size = head.last + 1, mac, file.tell()
        self._save(head)

    def _new_head(self) -> Head:
        """Entries without a head are kept, and the journal says that nothing vouches for them."""
        self._head_path.write_bytes(b"")
        if not (files := self._files()):
            self._save(head := Head())
            return head
        last = int(files[-1].stem) + files[-1].read_bytes().count(b"\n") - 1
        head = Head(first=int(files[0].stem), last=last, file=last + 1)
        self._write(head, {"event": HEAD_LOST})
        return head

    def _recover(self, head: Head) -> None:
        """A writer died before it saved the head. Anything else is left for `verify` to find."""
        path, rest = self.path(head.file), b""
        with suppress(FileNotFoundError):
            rest = path.read_bytes()[head.size :]
        line, is_whole, more = rest.partition(b"\n")
        entry = unseal(line, self.key)
        if entry and is_whole and not more and entry["prev"] == head.last_mac:
            head.last, head.last_mac, head.size = entry["n"], entry["mac"], head.size + len(rest)
            self._save(head)
        elif is_torn(rest, head):
            os.truncate(path, head.size)
            self._write(head, {"event": TORN, "bytes": len(rest)})
        else:
            self._start_file(head)

    def _start_file(self, head: Head) -> None:
        head.file = head.last + 1
        head.size = _size(self.path(head.file))
        self._save(head)

    def _make_room(self, head: Head, max_bytes: float) -> None:
        files = self._files()
        total = sum(map(_size, files))
        while files and total > max_bytes:
            total -= _size(oldest := files.pop(0))
            head.first = int(files[0].stem) if files else head.file
            self._save(head)
            oldest.unlink()


def is_torn(rest: bytes, head: Head) -> bool:
    """Whether what follows the head's end is the start of the next entry, and no more."""
    opening = b'{"n":%d,' % (head.last + 1)
    return bool(rest) and b"\n" not in rest and opening.startswith(rest[: len(opening)])


def _size(path: Path) -> int:
    try:
        return os.stat(path).st_size
    except FileNotFoundError:
        return 0
