"""A working copy of an issue, and the text that both began from."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from flowrail.errors import FlowError
from flowrail.git import Git
from flowrail.record_files import Records
from flowrail.tasks.merging import merged
from flowrail.tasks.task import Task, normal, version_of
from flowrail.text import fingerprint

MAX_COMMITS = 20


@dataclass
class Synced:
    """What the working copy and the issue last agreed on."""

    number: int = 0
    address: str = ""
    text: str = ""
    checkout: str = ""
    """When git had last moved the working tree. If it has again, it may have replaced the file."""


class Copies:
    def __init__(self, folder: Path, state: Path) -> None:
        self._folder, self._state = folder, state

    def synced(self, task_id: str, records: Records | None = None) -> Synced:
        name = fingerprint(f"{self._folder} {task_id.lower()}")
        return (records or Records(self._state)).get(Synced, name)

    def remember(self, number: int, issue: Task) -> None:
        self._state.mkdir(parents=True, exist_ok=True)
        synced = self.synced(issue.id, records := Records(self._state))
        synced.number, synced.address = number, issue.place
        synced.text = "" if issue.is_archived else issue.text
        synced.checkout = self._last_checkout()
        records.save()

    def merged(self, issue: Task, copy: Task | None) -> str:
        if not copy or normal(copy.text) == issue.text:
            return issue.text
        try:
            if not (base := self.base(issue, copy)):
                raise FlowError("they began apart")
            return merged(base, normal(copy.text), issue.text)
        except FlowError as error:
            raise FlowError(
                f"{copy.place} and {issue.place} differ, and {error}. Neither was touched. "
                "Make them agree, or move the file away to take the issue's text."
            ) from None

    def base(self, issue: Task, copy: Task) -> str:
        """One that is too old costs a conflict at worst. One that is too new would undo work."""
        synced, own, committed = self.synced(issue.id), normal(copy.text), self._committed(copy.id)
        known = {*issue.versions, version_of(issue.text)}
        is_as_committed = own == committed and version_of(own) in known
        if synced.text and synced.checkout == self._last_checkout() and not is_as_committed:
            return synced.text
        with suppress(FlowError):
            log = Git(str(self._folder)).ask(
                "log", f"-{MAX_COMMITS}", "--format=%H", "--", f"{copy.id}.md"
            )
            texts = (self._committed(copy.id, commit) for commit in log.split())
            if base := next((text for text in texts if version_of(text) in known), ""):
                return base
        return own if version_of(own) in known and not synced.text else synced.text

    def _last_checkout(self) -> str:
        moves = "--grep-reflog=^(checkout|reset|pull|merge|rebase|revert|cherry-pick)"
        with suppress(FlowError):
            git = Git(str(self._folder))
            return git.ask(
                "log", "--walk-reflogs", "-1", "-E", moves, "--date=unix", "--format=%gd %gs"
            )
        return ""

    def _committed(self, task_id: str, commit: str = "HEAD") -> str:
        with suppress(FlowError):
            return normal(Git(str(self._folder)).committed_text(f"./{task_id}.md", commit))
        return ""
