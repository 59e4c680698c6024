"""Which files differ from the commit, before a command and after it.

In a large repository git takes too long to wait for. The resident engine then starts from its last
answer, and lets the next one come while the model thinks.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from flowrail.checks.terrain import Terrain
from flowrail.git import Git
from flowrail.project import Project
from flowrail.watching import CLOCK_GRAIN_NS

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Survey = dict[str, str]
"""By name from the top, git's two status letters and then what tells a further change."""

# Of git's index, which takes about 100 bytes for a file.
LARGE_BYTES, VAST_BYTES = 100_000, 2_000_000
MAX_WRITTEN = 50
GONE = "gone"


class Moment(NamedTuple):
    """At which an agent's commands are looked back on."""

    due: int
    """On the monotonic clock. A survey must be no older."""
    can_wait: bool
    has_ended: bool
    """The calls have, though a command may go on in the background."""
    is_last: bool
    """The user has spoken again."""
    terrain: Terrain
    """It remembers git's answers, for all that look back."""


class Surveyor:
    def __init__(self, project: Project, is_resident: bool) -> None:
        self._project, self._is_resident = project, is_resident
        self._known: dict[Git, Survey] = {}
        self._asked: dict[Git, tuple[int, Future[Survey]]] = {}
        self._latest: Git | None = None
        self.written: list[str] = []
        """By the agent in this turn, which an old answer may not know."""
        self._worker: ThreadPoolExecutor | None = None

    @property
    def is_vast(self) -> bool:
        return self._index_bytes() > VAST_BYTES

    def before(self, git: Git) -> tuple[Survey, int]:
        """If the answer is an old one, it comes with the time to give to `changed`."""
        self._latest = git
        if git not in self._known:
            return self._take(git), 0
        return with_stamps(git, self._known[git]), time.time_ns() - CLOCK_GRAIN_NS

    def after(self, git: Git, moment: Moment) -> Survey | None:
        """None if it has yet to come."""
        if git not in self._known:
            return self._take(git)
        if git not in self._asked or self._asked[git][0] < moment.due:
            self._ask(git)
        answer = self._asked[git][1]
        return answer.result() if moment.can_wait or answer.done() else None

    def note_written(self, paths: Iterable[str]) -> None:
        if self._known:
            self.written = list(dict.fromkeys([*paths, *self.written]))[:MAX_WRITTEN]

    def renew(self) -> None:
        """The user has had the files to themselves."""
        self.written = []
        if self._latest and self._latest in self._known:
            self._ask(self._latest)

    def changed(self, git: Git, before: Survey, after: Survey, since: int) -> list[str]:
        """What an old `before` had wrong is left out: nothing has touched that since."""
        names = sorted(name for name in before | after if before.get(name) != after.get(name))
        if not (names and since):
            return names
        index = git.ask("rev-parse", "--git-path", "index").removesuffix("\n")
        if _is_touched(os.path.join(git.folder, index), since):
            return names  # Staging a file leaves no mark on the file itself.
        return [name for name in names if _is_touched_on_the_way(git.folder, name, since)]

    def _ask(self, git: Git) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._worker = self._worker or ThreadPoolExecutor(1)
        if git in self._asked:
            self._asked[git][1].cancel()
        unasked = Git(git.folder, git.repository)  # An instance remembers its answers.
        self._asked[git] = time.monotonic_ns(), self._worker.submit(self._take, unasked)

    def _take(self, git: Git) -> Survey:
        survey = with_stamps(git, git.changes())
        if self._is_resident and self._index_bytes() > LARGE_BYTES:
            self._known[git] = survey
        return survey

    def _index_bytes(self) -> int:
        with suppress(OSError):
            return os.stat(self._project.repository / "index").st_size
        return 0


def _is_touched_on_the_way(top: str, name: str, since: int) -> bool:
    """A folder may be moved in with its files' times as they were, and a deleted file has none."""
    folders = list(map(str, PurePosixPath(name).parents))
    if os.path.lexists(f"{top}/{name}"):
        folders.remove(".")  # Most test runs leave something at the top.
    return any(_is_touched(f"{top}/{each}", since) for each in [name, *folders])


def _is_touched(path: str, since: int) -> bool:
    with suppress(OSError):
        status = os.lstat(path)
        return max(status.st_ctime_ns, status.st_mtime_ns) >= since
    return False


def with_stamps(git: Git, statuses: dict[str, str]) -> Survey:
    survey = {}
    for name, status in statuses.items():
        try:
            found = os.lstat(f"{git.folder}/{name}")
            survey[name] = f"{status[:2]} {found.st_size} {found.st_mtime_ns} {found.st_mode}"
        except OSError:
            survey[name] = f"{status[:2]} {GONE}"
    return survey
