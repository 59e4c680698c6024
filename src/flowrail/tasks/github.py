"""Tasks as GitHub issues. The file in `.flow/` is then a working copy, merged at each use."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.git import Git
from flowrail.storage import Records
from flowrail.tasks.files import FileStore, no_such_task
from flowrail.tasks.issues import Issue, Issues, body_of, task_of
from flowrail.tasks.merging import merged
from flowrail.tasks.store import Change
from flowrail.tasks.task import Task
from flowrail.text import fingerprint
from flowrail.workflow.sessions import Entry

REMEMBERED_VERSIONS = 100


@dataclass
class Synced:
    """What the working copy and the issue last agreed on."""

    number: int = 0
    text: str = ""
    versions: list[str] = field(default_factory=list)


@dataclass
class _Draft:
    task: Task
    claims: dict[str, Entry]
    keeps_copy: bool


class GitHubStore:
    def __init__(self, files: FileStore, issues: Issues, state: Path) -> None:
        self._files, self._issues, self._state = files, issues, state
        self.unreadable = files.unreadable

    def tasks(self) -> list[Task]:
        """With the edits of their working copies, and with files that have not been sent yet."""
        copies = {task.id.lower(): task for task in self._files.tasks()}
        found = []
        for task in map(task_of, self._issues.listed("open")):
            with suppress(FlowError):
                task = replace(task, text=self._merged(task, copies.pop(task.id.lower(), None)))
            found.append(task)
        return [*found, *filter(self._is_open, copies.values())]

    def archived(self) -> list[Task]:
        closed = {task.id.lower(): task for task in map(task_of, self._issues.listed("closed"))}
        return [
            *closed.values(),
            *(t for t in self._files.archived() if t.id.lower() not in closed),
        ]

    def create(self, task_id: str, text: str) -> Task:
        with self._issues.locked(task_id):
            issue = self._find(task_id)
            if (issue and issue["state"] == "open") or self._files.path_of(task_id):
                raise FlowError(f"There is a task `{task_id}` already.")
            issue = self._issues.create(task_id, body_of(text, {}))
        self._files.create(task_id, task_of(issue).text)
        self._remember(issue)
        return task_of(issue)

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
            copy, issue = self._files.read(path) if path else None, self._find(task_id)
            if issue and issue["state"] == "closed":
                if copy and self._synced(task_id).text:
                    raise FlowError(
                        f"{issue['html_url']} is closed. Reopen it, or delete {copy.place}."
                    )
                issue = None
            if not (task := task_of(issue) if issue else copy):
                raise no_such_task(task_id, [])
            text = self._merged(task, copy) if issue else task.text
            draft = _Draft(replace(task, text=text), dict(task.claims), keeps_copy=bool(copy))
            yield draft
            issue = self._send(issue, draft)
            draft.task = task_of(issue)
            self._update_copy(draft, copy)
            self._remember(issue)

    def _send(self, issue: Issue | None, draft: _Draft) -> Issue:
        body = body_of(draft.task.text, draft.claims)
        issue = issue or self._issues.create(draft.task.id, body)
        if draft.task.is_archived:
            return self._issues.update(issue, body=body, state="closed")
        return issue if body == issue["body"] else self._issues.update(issue, body=body)

    def _update_copy(self, draft: _Draft, copy: Task | None) -> None:
        if copy:  # The agent may have ticked a box while GitHub was answering.
            self._files.edit(copy.id, lambda now: merged(copy.text, now.text, draft.task.text))
        elif draft.keeps_copy:
            self._files.create(draft.task.id, draft.task.text)

    def _find(self, task_id: str) -> Issue | None:
        wanted, number = task_id.lower(), self._synced(task_id).number
        known = self._issues.get(number) if number else None
        if known and known["title"].lower() != wanted:
            known = None
        if known and known["state"] == "open":
            return known
        listed = (i for i in self._issues.listed("open") if i["title"].lower() == wanted)
        return next((self._issues.get(issue["number"]) for issue in listed), known)

    def _merged(self, task: Task, copy: Task | None) -> str:
        if not copy or (own := f"{copy.text.strip()}\n") == task.text:
            return task.text
        synced = self._synced(task.id)
        base = synced.text
        if not base or (own != base and fingerprint(own) in synced.versions):
            # A copy as git has it came with a clone or an older branch, and is no edit.
            with suppress(FlowError):
                committed = Git(str(self._files.folder)).committed_text(f"./{copy.id}.md")
                committed = committed and committed.replace("\r\n", "\n").strip() + "\n"
                base = committed if committed == own or not base else base
        try:
            if not base:
                raise FlowError("they began apart")
            return merged(base, own, task.text)
        except FlowError as error:
            raise FlowError(
                f"{copy.place} and {task.place} differ, and {error}. Neither was touched. "
                "Make them agree, or move the file away to take the issue's text."
            ) from None

    def _is_open(self, copy: Task) -> bool:
        """A copy whose issue is not in the list: unsent, too new to be listed, or closed."""
        synced = self._synced(copy.id)
        issue = self._issues.get(synced.number) if synced.text else None
        return not issue or issue["state"] == "open"

    def _synced(self, task_id: str, records: Records | None = None) -> Synced:
        name = fingerprint(f"{self._files.folder} {task_id.lower()}")
        return (records or Records(self._state)).get(Synced, name)

    def _remember(self, issue: Issue) -> None:
        self._state.mkdir(parents=True, exist_ok=True)
        records, task = Records(self._state), task_of(issue)
        synced = self._synced(task.id, records)
        synced.number, synced.text = issue["number"], "" if task.is_archived else task.text
        versions = dict.fromkeys([*synced.versions, fingerprint(task.text)])
        synced.versions = list(versions)[-REMEMBERED_VERSIONS:]
        records.save()
