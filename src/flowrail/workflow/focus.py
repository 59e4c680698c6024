"""Claims on a plan's items, which keep parallel sessions off each other's work."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from flowrail.errors import FlowError
from flowrail.text import shorten
from flowrail.workflow.plan import Item, unnumbered
from flowrail.workflow.sessions import Entry


def way_to_free(holder: str) -> str:
    return (
        "If the user says that session is over, the agent can free its items with "
        f"`flowrail focus --clear --session {holder[:8]}`."
    )


@dataclass(frozen=True)
class Claimant:
    session_id: str
    now: float
    claim_hours: float

    def colleagues(self, entries: Mapping[str, Entry]) -> dict[str, Entry]:
        """The other live sessions on the same task."""
        task_file = entries[self.session_id].task_file
        return {
            session: entry
            for session, entry in entries.items()
            if session != self.session_id
            and entry.task_file == task_file
            and entry.is_live(self.now, self.claim_hours)
        }

    def taken(self, entries: Mapping[str, Entry]) -> dict[str, str]:
        """Titles that others hold, each with its session."""
        colleagues = self.colleagues(entries)
        return {title: session for session, entry in colleagues.items() for title in entry.focus}

    def claim(self, entries: dict[str, Entry], items: list[Item]) -> None:
        """Make these items the session's whole focus, or change nothing."""
        taken = self.taken(entries)
        for item in items:
            name = f"Item {item.number} ({shorten(unnumbered(item), 60)})"
            if item.done:
                raise FlowError(f"{name} is already done.")
            if item.title in taken:
                holder = taken[item.title]
                raise FlowError(f"{name} is claimed by session {holder[:8]}. {way_to_free(holder)}")
        own, titles = entries[self.session_id], tuple(item.title for item in items)
        # An expired claim is taken away, so that it does not revive when its session does.
        _release(entries, own.task_file, set(titles))
        entries[self.session_id] = replace(own, focus=titles, seen=self.now)

    def yield_to(
        self, entries: dict[str, Entry], others: Mapping[str, Entry], task_file: str
    ) -> None:
        """What another machine holds was taken from this one's sessions while they were idle."""
        live = (entry for entry in others.values() if entry.is_live(self.now, self.claim_hours))
        _release(entries, task_file, {title for entry in live for title in entry.focus})

    def default_focus(self, entries: Mapping[str, Entry], items: list[Item]) -> list[Item]:
        """What is still open of the session's focus, or else every open item that is free."""
        taken, focus = self.taken(entries), entries[self.session_id].focus
        free = [item for item in items if not item.done and item.title not in taken]
        return [item for item in free if item.title in focus] or free


def _release(entries: dict[str, Entry], task_file: str, titles: set[str]) -> None:
    for session, entry in entries.items():
        if entry.task_file == task_file:
            entries[session] = replace(
                entry, focus=tuple(t for t in entry.focus if t not in titles)
            )
