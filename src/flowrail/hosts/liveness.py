"""The marker by which the backstop, a shell test beside each hook, knows that the engine is up.

It holds the engine's process id, which the test probes with `kill -0`.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from flowrail.engine.records import file_name
from flowrail.engine.workspace import default_state_home
from flowrail.storage import is_locked, locked, replace_text

CODEX_FOLDER = "codex-engines"


def claude_marker(client_pid: int | None) -> Path | None:
    data = os.environ.get("CLAUDE_PLUGIN_DATA")
    return Path(data, "engines", str(client_pid)) if data and client_pid else None


def codex_marker(thread: str) -> Path:
    return default_state_home() / CODEX_FOLDER / file_name(thread)


def codex_markers() -> Iterator[Path]:
    return (path for path in default_state_home().glob(f"{CODEX_FOLDER}/*") if not path.suffix)


@contextmanager
def announced(marker: Path | None) -> Iterator[None]:
    with ExitStack() as stack:
        # Without a marker every event takes the backstop, which is slow but right.
        with suppress(OSError):
            if marker:
                marker.parent.mkdir(parents=True, exist_ok=True)
                stack.callback(marker.with_suffix(".lock").unlink, missing_ok=True)
                stack.enter_context(locked(marker.with_suffix(".lock"), wait_seconds=1))
                replace_text(marker, f"{os.getpid()}\n")
                stack.callback(marker.unlink, missing_ok=True)
        yield


def drop_stale(markers: Iterable[Path | None]) -> None:
    """A killed engine leaves its marker, and in a container its id may well come round again."""
    for marker in filter(None, markers):
        with suppress(OSError):
            if marker.exists() and not is_locked(lock := marker.with_suffix(".lock")):
                marker.unlink()
                lock.unlink()
