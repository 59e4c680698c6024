"""Notes for people and for programs."""

from collections.abc import Sequence
from typing import Any

from flowrail.rules.note import Note
from flowrail.text import columns, shorten


def described(note: Note) -> dict[str, Any]:
    fields = {key: value for key, value in vars(note).items() if key != "other"}
    return fields | {"title": note.title, "path": note.path, "recurring": note.is_recurring}


def listing(notes: Sequence[Note]) -> list[str]:
    rows = [(n.id, n.kind, f"{n.count}x", shorten(n.title, 70), _standing(n)) for n in notes]
    offer = (
        "`flowrail promote ID` proposes a rule for a recurring note, or with --to skill a skill."
    )
    return [*columns(rows), *[offer] * any(note.is_recurring for note in notes)]


def outcome(note: Note) -> str:
    if note.promoted_to:
        return f"Added to {note.path}. It has become {note.promoted_to}, so change that too."
    if not note.is_recurring:
        return f"Wrote {note.path}"
    return (
        f"{note.path} has now been captured {note.count} times. Offer the user to promote it: "
        f"`flowrail promote {note.id}` proposes a rule, and with --to skill a skill."
    )


def _standing(note: Note) -> str:
    if note.superseded_by:
        return f"superseded by {note.superseded_by}"
    return f"now {note.promoted_to}" if note.promoted_to else "recurring" * note.is_recurring
