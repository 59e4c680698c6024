"""One spelling for a path, on systems that allow several. On Linux these change nothing."""

import functools
import os
import re
import sys
import unicodedata
from contextlib import suppress

MAY_IGNORE_CASE = sys.platform in ("darwin", "win32")


def slashed(path: str) -> str:
    """Checks compare paths as text, with forward slashes."""
    return path.replace(os.sep, "/")


def resolved(path: str | os.PathLike[str]) -> str:
    return slashed(as_stored(os.path.realpath(path)))


def from_shell(word: str) -> str:
    """Git Bash writes `C:/repo` as `/c/repo`."""
    if os.sep == "/":
        return word
    return re.sub(r"^/([A-Za-z])(/|$)", lambda drive: f"{drive[1].upper()}:/", slashed(word))


def as_stored(path: str) -> str:
    """Each name that is there, as its folder lists it. That is how git and patterns know it."""
    if not MAY_IGNORE_CASE:
        return path
    names = []
    while (parts := os.path.split(path))[1]:
        path = parts[0]
        names.append(parts[1])
    for name in reversed(names):
        with suppress(OSError, ValueError):
            listed = _listing(path, os.stat(path).st_mtime_ns).get(_folded(name), [name])
            if name not in listed and os.path.lexists(os.path.join(path, name)):
                name = listed[0]
        path = os.path.join(path, name)
    return path


@functools.lru_cache(maxsize=64)
def _listing(folder: str, _changed_at: int) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in os.listdir(folder):
        found.setdefault(_folded(name), []).append(name)
    return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
