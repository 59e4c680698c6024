"""Reading a host's JSON in bounded memory. Of an object past the limits, only its ends are read."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from flowrail.events import MAX_EVENT_BYTES

END_BYTES = 20_000
# Stands in for the arguments of an event that could not be read.
UNREAD = {"flowrail:unread": True}

_PLAIN_FIELD = re.compile(rb'[{,]\s*"(\w+)":\s*("(?:[^"\\]|\\.)*+"|\d+(?=\s*[,}]))')


def lines_in(stream: IO[bytes]) -> Iterator[bytes]:
    """A line that is past the limit loses its middle, and is still past it."""
    while line := stream.readline(MAX_EVENT_BYTES + 1):
        end = b""
        while not (end or line).endswith(b"\n") and (more := stream.readline(END_BYTES)):
            end = end[-END_BYTES:] + more
        yield line + end


def all_of(stream: IO[bytes]) -> bytes:
    """As `lines_in`, for a stream that holds one event."""
    start, end = stream.read(MAX_EVENT_BYTES + 1), b""
    while more := stream.read(END_BYTES):
        end = end[-END_BYTES:] + more
    return start + end


def parsed(data: bytes) -> Any:
    """An event that is too large or too deep still says whose it is, and so meets its lock."""
    if len(data) <= MAX_EVENT_BYTES:
        with suppress(RecursionError):
            return json.loads(data)
    return fields_at_ends(data[:END_BYTES], data[-END_BYTES:]) | {"tool_input": UNREAD}


def fields_at_ends(start: bytes, end: bytes) -> dict[str, Any]:
    """Texts and numbers, at any depth. Of two with one name, the outer is nearer to an end."""
    fields = {}
    for name, value in [*_PLAIN_FIELD.findall(end), *reversed(_PLAIN_FIELD.findall(start))]:
        with suppress(ValueError):
            fields[name.decode()] = json.loads(value)
    return fields
