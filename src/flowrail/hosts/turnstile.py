"""Subagents start one at a time, because only their order tells which brief each was given.

The client may start two that were let through together in either order.
"""

import threading
import time
from collections.abc import Callable

from flowrail.hosts.claude_tools import Json, object_at

# One that waits for the user's permission, or that another hook refused, does not start.
PATIENCE_SECONDS = 1


class Turnstile:
    def __init__(self) -> None:
        self._turn, self._has_started = threading.Lock(), threading.Event()
        self._deadline = 0.0

    def admit(self, judge: Callable[[], Json]) -> Json:
        """The reply to a call for a subagent, once the one before it has started."""
        with self._turn:
            self._has_started.wait(self._deadline - time.monotonic())
            reply = judge()
            if object_at(reply, "hookSpecificOutput").get("permissionDecision") != "deny":
                self._has_started.clear()
                self._deadline = time.monotonic() + PATIENCE_SECONDS
            return reply

    def note_start(self) -> None:
        self._has_started.set()
