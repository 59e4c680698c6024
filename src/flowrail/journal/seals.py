"""A signed line: a JSON object whose last key holds the HMAC of all that comes before it."""

import hmac
import json
import os
from pathlib import Path
from typing import Any

from flowrail.errors import FlowError
from flowrail.storage import locked, replace_text

Json = dict[str, Any]

_DIGITS = 32
_OPENING = b',"mac":"'
_ENDING_SIZE = len(_OPENING) + _DIGITS + len(b'"}')


def key_at(path: Path) -> bytes:
    """It is made on first use, and only its owner can read it."""
    if not path.exists():
        with locked(path.with_suffix(".lock")):
            if not path.exists():
                replace_text(path, f"{os.urandom(32).hex()}\n")
    if len(key := path.read_bytes().strip()) < _DIGITS:
        raise FlowError(f"{path} holds no key. Delete it, and a new one is made")
    return key


def seal(fields: Json, key: bytes) -> tuple[bytes, str]:
    """The line, without its end, and its signature."""
    body = json.dumps(fields, separators=(",", ":")).encode()[:-1]
    mac = _mac(body, key)
    return b'%s%s%s"}' % (body, _OPENING, mac), mac.decode()


def unseal(line: bytes, key: bytes) -> Json | None:
    body, ending = line[:-_ENDING_SIZE], line[-_ENDING_SIZE:]
    is_sound = hmac.compare_digest(ending, b'%s%s"}' % (_OPENING, _mac(body, key)))
    return json.loads(line) if is_sound else None


def _mac(body: bytes, key: bytes) -> bytes:
    return hmac.digest(key, body, "sha256").hex()[:_DIGITS].encode()
