"""Tasks as GitHub issues. The file in `.flow/` is then a working copy, merged at each use."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.tasks.copies import Copies
from flowrail.tasks.files import FileStore, no_such_task
from flowrail.tasks.issues import Issue, Issues, body_of, task_of
from flowrail.tasks.merging import merged
from flowrail.tasks.store import Change
from flowrail.tasks.task import Task, version_of
from flowrail.workflow.sessions import Entry
from flowrail.workflow.task_files import is_task_id


@dataclass
class _Draft:
    task: Task
    claims: dict[str, Entry]
    keeps_copy: bool


class GitHubStore:
    def __init__(self, files: FileStore, issues: Issues, state: Path) -> None:
        self._files, self._issues, self._copies = files, issues, Copies(files.folder, state)
        self.unreadable = files.unreadable

    def tasks(self) -> list[Task]:
        """With the edits of their working copies, and with files that have not been sent yet."""
        copies = {task.id.lower(): task for task in self._files.tasks()}
        found = []
        for task in map(task_of, self._issues.listed("open")):
            with suppress(FlowError):
                text = self._copies.merged(task, copies.pop(task.id.lower(), None))
                task = replace(task, text=text)
            found.append(task)
        return [*found, *(copy for copy in copies.values() if not self._closed_issue_of(copy))]

    def archived(self) -> list[Task]:
        unsent = (task for task in self._files.archived() if task.id.lower() not in self._closed)
        return [*self._closed.values(), *unsent]

    def create(self, task_id: str, text: str) -> Task:
        with self._issues.locked(task_id):
            if self._open_issue(task_id) or self._files.path_of(task_id):
                raise FlowError(f"There is a task `{task_id}` already.")
            issue = self._issues.create(task_id, body_of(Task(task_id, text)))
        self._files.create(task_id, (task := task_of(issue)).text)
        self._copies.remember(issue["number"], task)
        return task

    def edit(self, task_id: str, change: Change) -> Task:
        with self._editing(task_id) as draft:
            draft.task = replace(draft.task, text=change(draft.task))
        return draft.task

    def archive(self, task_id: str, change: Change) -> Task:
        with self._editing(task_id) as draft:
            draft.task = replace(draft.task, text=change(draft.task), is_archived=True)
            draft.claims.clear()
        if draft.keeps_copy:
            self._files.archive(task_id, lambda task: task.text)
        return draft.task

    @contextmanager
    def sharing(self, task_id: str) -> Iterator[dict[str, Entry]]:
        with self._editing(task_id) as draft:
            draft.keeps_copy = True
            yield draft.claims

    @contextmanager
    def _editing(self, task_id: str) -> Iterator[_Draft]:
        with self._issues.locked(task_id):
            path = self._files.path_of(task_id)
            copy, issue = self._files.read(path) if path else None, self._open_issue(task_id)
            if issue:
                task = task_of(issue)
                versions = (*task.versions, version_of(task.text))
                task = replace(task, text=self._copies.merged(task, copy), versions=versions)
            else:
                task = self._unsent(task_id, copy)
            yield (draft := _Draft(task, dict(task.claims), keeps_copy=bool(copy)))
            issue = self._send(issue, replace(draft.task, claims=draft.claims))
            draft.task = task_of(issue)
            self._update_copy(draft, copy)
            self._copies.remember(issue["number"], draft.task)

    def _unsent(self, task_id: str, copy: Task | None) -> Task:
        if not copy:
            raise no_such_task(task_id, [])
        if closed := self._closed_issue_of(copy):
            raise FlowError(f"{closed.place} is closed. Reopen it, or delete {copy.place}.")
        if (synced := self._copies.synced(task_id)).text:
            raise FlowError(
                f"{synced.address} has been retitled, moved or deleted. Undo that, or give "
                f"{copy.place} a new name."
            )
        if not is_task_id(copy.id):
            raise FlowError(f"To be shared, {copy.place} needs a name of letters, digits, - and _.")
        return copy

    def _send(self, issue: Issue | None, task: Task) -> Issue:
        body = body_of(task)
        issue = issue or self._issues.create(task.id, body)
        if task.is_archived:
            return self._issues.update(issue, body=body, state="closed")
        return issue if body == issue["body"] else self._issues.update(issue, body=body)

    def _update_copy(self, draft: _Draft, copy: Task | None) -> None:
        if copy:  # The agent may have ticked a box while GitHub was answering.
            self._files.edit(copy.id, lambda now: merged(copy.text, now.text, draft.task.text))
        elif draft.keeps_copy:
            self._files.create(draft.task.id, draft.task.text)

    def _open_issue(self, task_id: str) -> Issue | None:
        def fetched(number: int, address: str) -> Issue | None:
            # For an issue that was transferred, GitHub gives the one in the other repository.
            issue = self._issues.get(number) if number else None
            found = issue and (issue["html_url"], issue["title"].lower(), issue["state"])
            return issue if found == (address, task_id.lower(), "open") else None

        synced = self._copies.synced(task_id)
        if issue := fetched(synced.number, synced.address):
            return issue
        listed = (
            each for each in self._issues.listed("open") if each["title"].lower() == task_id.lower()
        )
        return next((fetched(each["number"], each["html_url"]) for each in listed), None)

    def _closed_issue_of(self, copy: Task) -> Task | None:
        """A new task may have the name of an old one, but then they share no text."""
        closed = self._closed.get(copy.id.lower())
        return closed if closed and self._copies.base(closed, copy) else None

    @cached_property
    def _closed(self) -> dict[str, Task]:
        return {task.id.lower(): task for task in map(task_of, self._issues.listed("closed"))}
