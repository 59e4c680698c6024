"""Where one session stands in the workflow, and the changes that it can make to that."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from flowrail.config import Config
from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError
from flowrail.phase import Phase
from flowrail.project import FLOW_FOLDER
from flowrail.storage import read_text
from flowrail.workflow import plan
from flowrail.workflow.focus import Claimant
from flowrail.workflow.plan import Item
from flowrail.workflow.sessions import Entry

if TYPE_CHECKING:
    from flowrail.tasks.board import Board
    from flowrail.tasks.task import Task

HEARTBEAT_SECONDS = 300


class Standing:
    def __init__(
        self, workspace: Workspace, session_id: str, home: str, cwd: Path, config: Config
    ) -> None:
        self._workspace, self._project, self._cwd = workspace, workspace.project, cwd
        self.session_id = session_id
        self.home = Path(home) if home else workspace.project.root
        self.store = workspace.sessions(self.home)
        self.entries: Mapping[str, Entry] = self.store.read()
        self.claimant = Claimant(session_id, time.time(), config.workflow_claim_hours)

    @property
    def entry(self) -> Entry | None:
        return self.entries.get(self.session_id)

    @property
    def phase(self) -> Phase:
        return self.entry.phase if self.entry else Phase.NONE

    @property
    def task_folders(self) -> list[Path]:
        """The host keeps an agent in a worktree from writing elsewhere, so its own comes first."""
        roots = dict.fromkeys([self._project.root_at(self._cwd), self.home])
        return [root / FLOW_FOLDER for root in roots]

    @property
    def task_path(self) -> Path:
        return self.path_of(self.entries[self.session_id].task_file)

    def path_of(self, task_file: str) -> Path:
        paths = [folder / task_file for folder in self.task_folders]
        return next((path for path in paths if path.exists()), paths[0])

    def plan_text(self) -> str:
        path = self.task_path
        try:
            if path.is_symlink() or path.parent.is_symlink():
                self._project.confine(path)
            return read_text(path, plan.MAX_BYTES).strip()
        except FileNotFoundError:
            return ""
        except (FlowError, OSError) as error:
            raise FlowError(f"{self._project.label(path)} cannot be read. {error}") from None

    def task(self) -> "Task":
        from flowrail.tasks.task import Task

        return Task(self.task_path.stem, self.plan_text())

    def board(self) -> "Board":
        return self._workspace.board(self.task_path.parent if self.entry else self.task_folders[0])

    def items(self) -> list[Item]:
        return plan.parse_plan(self.plan_text())

    @contextmanager
    def editing(self) -> Iterator[dict[str, Entry]]:
        if self.home == self._project.root:
            self._project.confine(self._project.flow)
        with self.store.edit() as entries:
            yield entries
        self.entries = entries

    @contextmanager
    def claiming(self, task_file: str = "") -> Iterator[dict[str, Entry]]:
        """As `editing`, with the sessions of other machines too where tasks are shared."""
        if not self._workspace.shares_tasks:
            with self.editing() as entries:
                yield entries
            return
        task_file = task_file or self.entries[self.session_id].task_file
        store = self._workspace.task_store(self.path_of(task_file).parent)
        with store.sharing(task_file[:-3]) as shared:
            with self.editing() as entries:
                others = {name: entry for name, entry in shared.items() if name not in entries}
                others.pop(self.session_id, None)
                self.claimant.yield_to(entries, others, task_file)
                entries |= others
                yield entries
                everyone = dict(entries)
                for name in others:
                    del entries[name]
            self.entries = everyone
            shared.clear()
            shared |= {name: e for name, e in everyone.items() if e.task_file == task_file}

    def enter(self, entry: Entry) -> None:
        with self.editing() as entries:
            entries[self.session_id] = replace(entry, seen=self.claimant.now)

    def claim(self, selectors: list[str]) -> list[Item]:
        if self.phase not in (Phase.PLANNED, Phase.IMPLEMENTING):
            raise FlowError("This session has no approved plan to take items from.")
        with self.claiming() as entries:
            chosen = plan.choose(self.items(), selectors) if selectors else []
            if chosen:
                self.require_unblocked()
            self.claimant.claim(entries, chosen)
        return chosen

    def require_unblocked(self) -> None:
        task = self.task()
        if blockers := self.board().blockers(task):
            lines = [f"`{task.id}` waits for {', '.join(blockers)}. Nothing changed."]
            lines += [f"  {question}" for question in task.open_questions]
            lines += [f"Answer with `flowrail task answer {task.id}`."] * bool(task.open_questions)
            raise FlowError("\n".join(lines))

    def is_held(self, entry: Entry) -> bool:
        """Whether a live session waits for its user to say go on that entry's task."""
        return entry.phase.locked and entry.is_live(self.claimant.now, self.claimant.claim_hours)

    def keep_alive(self) -> None:
        now = self.claimant.now
        if not self.entry or abs(now - (self.entry.seen or 0)) < HEARTBEAT_SECONDS:
            return
        # Someone who deleted `.flow/` does not expect it back unasked.
        if self.store.path.exists():
            # In a project that cannot be written, nobody can take the claims either.
            with suppress(OSError), self.editing() as entries:
                if self.session_id in entries:
                    entries[self.session_id] = replace(entries[self.session_id], seen=now)
