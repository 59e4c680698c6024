"""Work that waits for a pause between events. One comes whenever the model is thinking."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

PAUSE_SECONDS = 0.05
LONGEST_WAIT_SECONDS = 1


class Lull:
    def __init__(self, work: Callable[[], None]) -> None:
        self._work, self._is_due, self._is_over = work, threading.Event(), threading.Event()
        self._last_event = 0.0

    def note_event(self) -> None:
        self._last_event = time.monotonic()
        self._is_due.set()

    @contextmanager
    def working(self) -> Iterator[None]:
        """What is still waiting at the end is done then."""
        worker = threading.Thread(target=self._run)
        worker.start()
        try:
            yield
        finally:
            self._is_over.set()
            self._is_due.set()
            worker.join()
            self._work()

    def _run(self) -> None:
        while not self._is_over.is_set():
            self._is_due.wait()
            deadline = time.monotonic() + LONGEST_WAIT_SECONDS
            while (wait := min(self._last_event + PAUSE_SECONDS, deadline) - time.monotonic()) > 0:
                if self._is_over.wait(wait):
                    return
            self._is_due.clear()
            self._work()
