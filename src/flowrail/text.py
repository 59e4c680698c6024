"""Small helpers for the text that people and agents read."""

import hashlib
import operator
import re
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import compress
from typing import TypeVar

Item = TypeVar("Item")

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def printable(text: str) -> str:
    """Files in a cloned repository must not get to send escape sequences to a terminal."""
    return _CONTROL.sub("\ufffd", text)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def first_few(lines: Sequence[object], limit: int) -> list[str]:
    shown, rest = list(map(str, lines[:limit])), len(lines) - limit
    return [*shown, f"and {rest} more"] if rest > 0 else shown


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no choice is close."""
    import difflib

    close = difflib.get_close_matches(word.lower(), list(choices), n=1, cutoff=0.7)
    return f" Did you mean `{close[0]}`?" if close else ""


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows as indented, aligned lines."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def bytes_in(text: str) -> int:
    return len(text.encode(errors="replace"))


def tokens_in(text: str) -> int:
    """An estimate, at four bytes each."""
    return -(-bytes_in(text) // 4)


def local_time(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


def added_lines(before: Sequence[str], after: Sequence[str]) -> Counter[str]:
    """How often each line was added. Most changes leave a file's start and end as they were."""
    start, end = shared_ends(before, after)
    old, new = (Counter(lines[start : len(lines) - end]) for lines in (before, after))
    return new - old if old else new


def shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many lines two texts share at their start, and how many more at their end."""
    most = min(len(old), len(new))
    start = next(compress(range(most), map(operator.ne, old, new)), most)
    differences = map(operator.ne, reversed(old), reversed(new))
    return start, next(compress(range(most - start), differences), most - start)


def beyond(
    old: Iterable[Hashable], new: Iterable[Item], key: Callable[[Item], Hashable]
) -> Iterator[Item]:
    """Each old one accounts for the first new one that is like it. These are the rest."""
    left = Counter(old)
    for item in new:
        left[likeness := key(item)] -= 1
        if left[likeness] < 0:
            yield item
