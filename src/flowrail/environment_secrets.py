"""The secrets in the user's environment, also for a process that is not given them.

That process gets a trace of each, by which it can recognise the secret in a text.
"""

import os
import re
from collections.abc import Iterable, Iterator

from flowrail.text import fingerprint

_NAME = re.compile(r"KEY$|TOKEN$|SECRET|PASSWORD")
_LEAST_LENGTH = 8

# Each is a secret's first character, 24 bits of its hash, and its length.
_traces: list[str] = []


def traces() -> list[str]:
    return list(map(_trace, _own()))


def learn(given: Iterable[str]) -> None:
    _traces[:] = given


def secrets_in(text: str) -> list[str]:
    found = [value for value in _own() if value in text]
    for trace in _traces:
        starts = (each.start() for each in re.finditer(re.escape(trace[0]), text))
        length = int(trace[7:])
        found += (part for at in starts if _trace(part := text[at : at + length]) == trace)
    return found


def _own() -> Iterator[str]:
    values = (os.environ[name] for name in filter(_NAME.search, os.environ))
    return (value for value in values if len(value) >= _LEAST_LENGTH)


def _trace(value: str) -> str:
    return f"{value[0]}{fingerprint(value)[:6]}{len(value)}"
