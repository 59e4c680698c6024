"""Telling cheaply that none of some files and folders has changed, appeared or gone."""

from __future__ import annotations

import os
import stat
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inotify_simple import INotify

Stamp = tuple[int, ...] | None

# A second edit this soon after the first may leave a file's times as they were.
CLOCK_GRAIN_NS = 2_000_000_000
# Only a process that stays, and has many files to look at, gains by asking the kernel to tell.
_LOOKS_BEFORE_LISTENING, _FILES_WORTH_LISTENING = 5, 8


class Watch:
    def __init__(self) -> None:
        self._stamps: dict[str, Stamp] = {}
        self._is_sound, self._looks = True, 0
        self._listener: INotify | None = None
        self._unheard: dict[str, Stamp] = {}

    def add(self, path: str) -> Stamp:
        """Call this before reading the path. It returns a stamp only if that can be relied on."""
        self._stamps[path] = stamp = _stamp(path)
        if stamp and abs(time.time_ns() - stamp[0]) < CLOCK_GRAIN_NS:
            self._is_sound, stamp = False, None
        return stamp

    def is_unchanged(self) -> bool:
        self._looks += 1
        if self._looks == _LOOKS_BEFORE_LISTENING and self._is_sound and sys.platform == "linux":
            with suppress(OSError, ImportError):  # It only saves time, and listeners are limited.
                self._listen()
        elif self._listener and not self._listener.read(timeout=0):
            return self._is_sound and _still(self._unheard)
        return self.look_at_all()

    def look_at_all(self) -> bool:
        """The kernel does not hear of an edit that another machine makes to a shared disk."""
        if not (self._is_sound and _still(self._stamps)):
            self._is_sound = False
        return self._is_sound

    def _listen(self) -> None:
        """A folder's listener hears of edits to its plain files. All else is still looked at."""
        heard = [p for p in self._stamps if os.path.dirname(p) in self._stamps and _is_plain(p)]
        if len(heard) < _FILES_WORTH_LISTENING:
            return
        from inotify_simple import INotify, flags

        listener = INotify()
        for folder in set(map(os.path.dirname, heard)):
            listener.add_watch(folder, flags.MODIFY | flags.ATTRIB)
        self._unheard = {path: self._stamps[path] for path in self._stamps.keys() - set(heard)}
        self._listener = listener


def _still(stamps: dict[str, Stamp]) -> bool:
    return list(map(_stamp, stamps)) == list(stamps.values())


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def _is_plain(path: str) -> bool:
    """A link of either kind can be written through another folder."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and status.st_nlink == 1
