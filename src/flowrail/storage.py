"""Files that stay whole when processes race or die."""

import codecs
import functools
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from flowrail.errors import FlowError

if TYPE_CHECKING:
    from filelock import BaseFileLock

# The host lets a call through when its hook times out, so a wait has to end well before that.
LOCK_WAIT_SECONDS = 10
# One write of up to this many bytes is whole or absent, whenever the process dies.
PAGE = 4096


def read_text(path: Path, max_bytes: int) -> str:
    """A file that people edit: UTF-8, with or without a BOM, and with any line ends."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise FlowError("This is not a regular file.")
    if status.st_size > max_bytes:
        raise FlowError(f"The file has {status.st_size:,} bytes. The limit is {max_bytes:,}.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise FlowError("The file is not UTF-8 text. Save it as UTF-8.") from None


def replace_text(path: Path, text: str, mode: int | None = None) -> None:
    replace_bytes(path, text.encode(), mode)


def replace_bytes(path: Path, content: bytes, mode: int | None = None) -> None:
    """Write aside and rename, so that a reader sees the old file or the new one."""
    import tempfile

    handle, aside = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".tmp")
    try:
        with open(handle, "wb") as file:
            file.write(content)
        if mode is not None:
            os.chmod(aside, mode)
        os.replace(aside, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(aside)
        raise


def rewrite_text(path: Path, text: str) -> None:
    """A file that people keep retains its permissions, its line ends and its BOM."""
    mode, saved = path.stat().st_mode, path.read_bytes()
    ending = "\r\n" if saved.count(b"\r\n") * 2 > saved.count(b"\n") else "\n"
    mark = "\ufeff" if saved.startswith(codecs.BOM_UTF8) else ""
    replace_text(path, mark + text.replace("\n", ending), mode)


def create_text(path: Path, text: str) -> bool:
    """Write a new file, whole or not at all. What is there, even a dangling link, is left alone.

    A caller whose rivals may write another text holds a lock.
    """
    if os.path.lexists(path):
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_text(path, text, path.parent.stat().st_mode & 0o666)
    return True


def overwrite(path: Path | str, content: bytes) -> None:
    """Far quicker than a rename. Only for less than a page, that is read under the same lock."""
    handle = os.open(path, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)
    try:
        os.write(handle, content.ljust(os.fstat(handle).st_size))
    finally:
        os.close(handle)


@contextmanager
def locked(path: Path | str, wait_seconds: float = LOCK_WAIT_SECONDS) -> Iterator[None]:
    with _lock_at(path).acquire(timeout=wait_seconds, poll_interval=0.005):
        yield


@functools.lru_cache(maxsize=16)
def _lock_at(path: Path | str) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(path)  # Each thread has its own hold on it.


def is_locked(path: Path) -> bool:
    try:
        with locked(path, wait_seconds=0):
            return False
    except TimeoutError:
        return True
