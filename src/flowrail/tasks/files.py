"""Tasks as files in `.flow/`."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.project import FLOW_FOLDER, Project
from flowrail.storage import create_text, locked, read_text, rewrite_text
from flowrail.tasks.store import Change
from flowrail.tasks.task import Task
from flowrail.text import did_you_mean
from flowrail.workflow import plan, task_files
from flowrail.workflow.sessions import Entry, ensure_ignored


class FileStore:
    def __init__(self, project: Project, folder: Path) -> None:
        self._project, self.folder = project, folder
        self.unreadable: list[str] = []

    def tasks(self) -> list[Task]:
        return self._all_in(self.folder)

    def archived(self) -> list[Task]:
        return [replace(task, is_archived=True) for task in self._all_in(self.folder / "archive")]

    def create(self, task_id: str, text: str) -> Task:
        path = self.folder / f"{task_id}.md"
        with self._locked():
            if self.path_of(task_id) or not create_text(path, _within_limit(text)):
                raise FlowError(f"There is a task `{task_id}` already.")
        return self.read(path)

    def edit(self, task_id: str, change: Change) -> Task:
        with self._locked():
            return self.read(self._changed(task_id, change))

    def archive(self, task_id: str, change: Change) -> Task:
        with self._locked():
            folder = self._confined(self.folder / "archive")
            path = task_files.archive(self._changed(task_id, change), folder)
        return replace(self.read(path), is_archived=True)

    def sharing(self, task_id: str) -> AbstractContextManager[dict[str, Entry]]:
        return nullcontext({})

    def path_of(self, task_id: str) -> Path | None:
        name = task_files.find_task(task_id, task_files.tasks_in(self.folder))
        return self.folder / name if name else None

    def read(self, path: Path) -> Task:
        place = path.relative_to(self.folder.parent).as_posix()
        try:
            return Task(path.stem, read_text(self._confined(path), plan.MAX_BYTES), place)
        except (FlowError, OSError) as error:
            raise FlowError(f"{place} cannot be read. {error}") from None

    def _all_in(self, folder: Path) -> list[Task]:
        found = []
        for name in task_files.tasks_in(folder):
            try:
                found.append(self.read(folder / name))
            except FlowError as error:
                self.unreadable.append(str(error))
        return found

    def _changed(self, task_id: str, change: Change) -> Path:
        if not (path := self.path_of(task_id)):
            raise no_such_task(task_id, [name[:-3] for name in task_files.tasks_in(self.folder)])
        task = self.read(path)
        if (text := change(task)) != task.text:
            rewrite_text(Path(os.path.realpath(path)), _within_limit(text))
        return path

    def _confined(self, path: Path) -> Path:
        """Another worktree lies outside the checkout, so only a link is held to that."""
        links = (each for each in (path, path.parent, self.folder) if each.is_symlink())
        return self._project.confine(path) if any(links) else path

    @contextmanager
    def _locked(self) -> Iterator[None]:
        ensure_ignored(self._confined(self.folder))
        with locked(self._confined(self.folder / "tasks.lock")):
            yield


def no_such_task(task_id: str, known: list[str]) -> FlowError:
    hint = did_you_mean(task_id, known) or " `flowrail task list` shows them."
    return FlowError(f"There is no open task `{task_id[:80]}`.{hint}")


def _within_limit(text: str) -> str:
    if len(text.encode(errors="replace")) > plan.MAX_BYTES:
        raise FlowError(f"A task in {FLOW_FOLDER}/ has at most {plan.MAX_BYTES:,} bytes.")
    return text
