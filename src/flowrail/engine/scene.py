"""Everything that one event is judged by, and what is to be said in answer."""

import time
from contextlib import suppress

from flowrail.checks.case import Case
from flowrail.engine.records import SessionRecords
from flowrail.engine.standing import Standing
from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError, Problem
from flowrail.events import Origin, Verdict
from flowrail.rules.ledger import Block
from flowrail.rules.selection import Selection, by_paths, merge
from flowrail.rules.sources import packages_around
from flowrail.text import fingerprint


class Scene:
    def __init__(
        self, workspace: Workspace, origin: Origin, records: SessionRecords, resident: bool
    ) -> None:
        self.workspace, self.origin, self.records = workspace, origin, records
        self.resident = resident
        self.now = time.time()
        self.project = workspace.project
        self.config, self.policy, self.contract = workspace.settings()
        self.session = records.session
        self.catalog = workspace.catalog_under(self.config, self.session.packages)
        self.ledger = records.agent(origin.agent.id)
        self.standing = self.standing_of(origin.session_id, self.session.home)
        self.notes: list[str] = []
        """For the agent, ahead of any rules."""
        self.notices: list[str] = []
        """For the user."""
        self.runners_up: list[str] = []

        # The rest is for the journal.
        self.case: Case | None = None
        self.verdicts: list[Verdict] = []
        self.late_verdicts: list[Verdict] = []
        """On what an earlier call wrote."""
        self.begins_turn = False
        self.trust, self.is_distrusted = 0.0, False
        self.sent: list[Block] = []
        self.read = self.ledger.sent.keys() - self.ledger.unread
        """The rules that the agent had seen when it acted."""
        self.observed: dict[str, object] = {}

    def standing_of(self, session_id: str, home: str) -> Standing:
        return Standing(self.workspace, session_id, home, self.origin.cwd, self.config)

    @property
    def hears_of_batches(self) -> bool:
        """Whether an event will tell that the present tool calls have ended."""
        return self.resident and self.origin.reports_batches

    @property
    def problems(self) -> list[Problem]:
        sources = self.config, self.policy, self.contract, self.catalog
        return [problem for source in sources for problem in source.problems]

    def select(self, selection: Selection) -> None:
        merge(self.ledger.selected, selection)

    def picks_for(self, places: list[str]) -> Selection:
        """Going to a place also brings in the rules of the packages around it."""
        around = (p for place in places for p in packages_around(self.project, place))
        if new := [p for p in dict.fromkeys(around) if p not in self.session.packages]:
            # An ignored folder holds what was downloaded or built, and not the team's rules.
            terrain, root = self.workspace.terrain(), self.project.root
            with suppress(FlowError):
                ignored = terrain.ignored(f"{root}/{package}" for package in new)
                new = [package for package in new if f"{root}/{package}" not in ignored]
            self.session.packages += new
            self.catalog = self.workspace.catalog(self.session.packages)
        return by_paths(self.catalog, places)

    def is_news(self, topic: str) -> bool:
        """True the first time in a session."""
        key = fingerprint(topic)
        if key in self.session.told:
            return False
        self.session.told.append(key)
        return True

    def tell_once(self, message: str, topic: str = "") -> None:
        if self.is_news(topic or message):
            self.notices.append(f"Flow: {message}")
