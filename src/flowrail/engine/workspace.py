"""A project, with its rules and the place outside it where its sessions are remembered."""

import functools
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from flowrail.caching import Cache
from flowrail.checks import guards_json
from flowrail.checks.case import Case
from flowrail.checks.policy import Policy
from flowrail.checks.policy_loading import load_policy
from flowrail.checks.terrain import Terrain
from flowrail.config import CONFIG_FILES, Config, load_config
from flowrail.contracts.contract import Contract, load_contract
from flowrail.engine.records import SessionRecords, file_name
from flowrail.engine.surveys import Surveyor
from flowrail.errors import Problem
from flowrail.events import ToolCall
from flowrail.journal.log import Journal
from flowrail.journal.seals import Json
from flowrail.project import FLOW_FOLDER, Project, checkout_around
from flowrail.rules.catalog import Catalog
from flowrail.rules.ranking.triggers import Triggers
from flowrail.rules.shelf import Shelf
from flowrail.rules.sources import SWITCHES
from flowrail.storage import locked
from flowrail.text import fingerprint
from flowrail.watching import Watch
from flowrail.workflow.sessions import FILE_NAME, Entry, Sessions

if TYPE_CHECKING:
    from flowrail.tasks.board import Board
    from flowrail.tasks.store import Store


def default_state_home() -> Path:
    """Not the plugin's data folder, which the CLI cannot find and an uninstall deletes."""
    base = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return Path(os.path.realpath(os.path.join(base, "flowrail")))


class Workspace:
    def __init__(
        self, project: Project, state_home: Path, rehearsal: bool = False, resident: bool = False
    ) -> None:
        self.project, self.state_home = project, state_home
        self.rehearsal = rehearsal
        """Nothing is written to the project, and no model is called."""
        self.state = state_home / fingerprint(str(project.repository))
        self._shelf = Shelf(project, Cache(self.state / f"cache-{fingerprint(str(project.root))}"))
        self.triggers = Triggers(self.state / "triggers.json")
        self.surveyor = Surveyor(project, resident)
        self.journal = Journal(self.state / "journal", state_home / "journal.key")
        self._settings: tuple[Watch, Config, Policy, Contract] | None = None

    @classmethod
    def around(cls, start: Path) -> "Workspace":
        return cls(Project.around(start), default_state_home())

    def config(self) -> Config:
        return self.settings()[0]

    def policy(self) -> Policy:
        return self.settings()[1]

    def contract(self) -> Contract:
        return self.settings()[2]

    def problems(self) -> list[Problem]:
        """In the settings and the contract. A catalog has those of its rules."""
        return [problem for source in self.settings() for problem in source.problems]

    def settings(self) -> tuple[Config, Policy, Contract]:
        if not (self._settings and self._settings[0].is_unchanged()):
            watch, project = Watch(), self.project
            own = (project.flow / name for name in CONFIG_FILES)
            contracts = *project.team_contracts, *project.named_contracts
            for path in *own, guards_json.location(project), *contracts:
                watch.add(str(path))
            config = load_config(project)
            self._settings = watch, config, load_policy(project, config), load_contract(project)
        return self._settings[1:]

    def catalog(self, packages: Sequence[str] = (), without: Sequence[str] = ()) -> Catalog:
        """A package's rules count once a session has been in its folder."""
        return self.catalog_under(self.config(), packages, without)

    def catalog_under(
        self, config: Config, packages: Sequence[str], without: Sequence[str] = ()
    ) -> Catalog:
        on = [name for name in SWITCHES if getattr(config, f"sources_{name}")]
        return self._shelf.catalog([name for name in on if name not in without], packages)

    def look_at_all(self) -> None:
        """Slower than an event's own look at the rules, and it misses nothing."""
        self._shelf.look_at_all()

    def terrain(self) -> Terrain:
        """A new one each time, since it remembers git's answers."""
        return Terrain(self.project, self.state)

    def case(self, call: ToolCall, cwd: Path, entry: Entry | None, policy: Policy) -> Case:
        return Case(call, cwd, entry, policy, self.terrain(), self.state_home)

    def sessions(self, root: Path) -> Sessions:
        folder = os.path.join(root, FLOW_FOLDER)
        # Even reading may write, since it sets a damaged file aside.
        leads_out = os.path.islink(folder) and not Path(os.path.realpath(folder)).is_relative_to(
            checkout_around(root) or root
        )
        return _sessions(self.state, root, self.rehearsal or leads_out)

    @property
    def shares_tasks(self) -> bool:
        return self.config().tasks_store == "github" and not self.rehearsal

    def task_store(self, folder: Path, seconds: float = 20) -> "Store":
        """`folder` is the `.flow/` of a worktree, and `seconds` bounds each call to GitHub."""
        from flowrail.tasks.files import FileStore

        files = FileStore(self.project, folder)
        if not self.shares_tasks:
            return files
        from flowrail.tasks.gh import Gh
        from flowrail.tasks.github import GitHubStore
        from flowrail.tasks.issues import Issues

        self.make_state()
        issues = Issues(Gh(self.project.root, seconds), self.config().tasks_label)
        return GitHubStore(files, issues, self.state / "issues")

    def board(self, folder: Path) -> "Board":
        from flowrail.tasks.board import Board

        hours = self.config().workflow_claim_hours
        return Board(self.task_store(folder), self.sessions(self.project.root).read(), hours)

    def make_state(self) -> None:
        self.state.mkdir(parents=True, exist_ok=True)
        self.state_home.chmod(0o700)

    def record(self, entry: Json) -> int:
        """The number of the journal's file that took it."""
        config = self.config()
        return config.journal_enabled and self.journal.append(entry, config.journal_megabytes * 1e6)

    def leave_word(self, session_id: str, message: str) -> None:
        """For the user, at the session's next event. That reports it if this fails too."""
        with suppress(OSError), self.editing(session_id) as records:
            records.session.word = message

    def records(self, session_id: str) -> SessionRecords:
        """For reading. Use `editing` to change them."""
        return SessionRecords(_session_folder(self.state, session_id))

    @contextmanager
    def editing(self, session_id: str) -> Iterator[SessionRecords]:
        records = self.records(session_id)
        if not os.path.isdir(records.folder):
            self.make_state()
            records.folder.mkdir(parents=True, exist_ok=True)
        with locked(f"{records.folder}/lock"):
            yield records
            records.save()


# Every event needs these, and joining paths is slow.
@functools.lru_cache(maxsize=16)
def _session_folder(state: Path, session_id: str) -> Path:
    return state / "sessions" / file_name(session_id)


@functools.lru_cache(maxsize=16)
def _sessions(state: Path, root: Path, is_kept_outside: bool) -> Sessions:
    folder = state if is_kept_outside else root / FLOW_FOLDER
    return Sessions(folder / FILE_NAME, state / f"spare-{fingerprint(str(root))}.json")
