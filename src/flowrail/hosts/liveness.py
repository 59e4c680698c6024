"""The marker by which the backstop, a shell test in hooks.json, knows that the engine is up.

It is named for the client's process and holds the engine's, which the test probes with `kill -0`.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from flowrail.storage import is_locked, locked, replace_text


@contextmanager
def announced(client_pid: int) -> Iterator[None]:
    with ExitStack() as stack:
        # Without a marker every event takes the backstop, which is slow but right.
        with suppress(OSError):
            if marker := _marker(client_pid):
                marker.parent.mkdir(parents=True, exist_ok=True)
                stack.callback(marker.with_suffix(".lock").unlink, missing_ok=True)
                stack.enter_context(locked(marker.with_suffix(".lock"), wait_seconds=1))
                replace_text(marker, f"{os.getpid()}\n")
                stack.callback(marker.unlink, missing_ok=True)
        yield


def drop_if_stale(client_pid: int | None) -> None:
    """A killed engine leaves its marker, and in a container both ids may well come round again."""
    marker = _marker(client_pid)
    with suppress(OSError):
        if marker and marker.exists() and not is_locked(marker.with_suffix(".lock")):
            marker.unlink()


def _marker(client_pid: int | None) -> Path | None:
    data = os.environ.get("CLAUDE_PLUGIN_DATA")
    return Path(data, "engines", str(client_pid)) if data and client_pid else None
