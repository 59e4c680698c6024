"""Everything that one event is judged by, and what is to be said in answer."""

import time

from flowrail.engine.records import SessionRecords
from flowrail.engine.standing import Standing
from flowrail.engine.workspace import Workspace
from flowrail.errors import Problem
from flowrail.events import Origin
from flowrail.rules.selection import Selection, merge
from flowrail.text import fingerprint


class Scene:
    def __init__(
        self, workspace: Workspace, origin: Origin, records: SessionRecords, resident: bool
    ) -> None:
        self.workspace, self.origin, self.records = workspace, origin, records
        self.resident = resident
        self.now = time.time()
        self.project = workspace.project
        self.config, self.policy = workspace.settings()
        self.catalog = workspace.shelf.catalog()
        self.session = records.session
        self.ledger = records.agent(origin.agent.id)
        self.standing = self.standing_of(origin.session_id, self.session.home)
        self.notes: list[str] = []
        """For the agent, ahead of any rules."""
        self.notices: list[str] = []
        """For the user."""

    def standing_of(self, session_id: str, home: str) -> Standing:
        return Standing(self.workspace, session_id, home, self.origin.cwd, self.config)

    @property
    def problems(self) -> list[Problem]:
        return [*self.config.problems, *self.policy.problems, *self.catalog.problems]

    def select(self, selection: Selection) -> None:
        merge(self.ledger.selected, selection)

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
