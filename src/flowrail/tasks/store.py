"""Where tasks are kept."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from flowrail.tasks.task import Task
from flowrail.workflow.sessions import Entry

Change = Callable[[Task], str]


class Store(Protocol):
    unreadable: list[str]
    """Why files were left out of a list."""

    def tasks(self) -> list[Task]:
        """Those that are not archived."""

    def archived(self) -> list[Task]: ...

    def create(self, task_id: str, text: str) -> Task: ...

    def edit(self, task_id: str, change: Change) -> Task:
        """Of two at once, each sees the other's result. If `change` raises, nothing is saved."""

    def archive(self, task_id: str, change: Change) -> Task: ...

    def sharing(self, task_id: str) -> AbstractContextManager[dict[str, Entry]]:
        """The claims that other machines see, to change. The task's file is made current."""
