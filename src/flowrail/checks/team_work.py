"""Answers are the user's to give, and a note is written only through its checks."""

import re

from flowrail.checks.case import Case, quoted
from flowrail.events import Action, Verdict
from flowrail.shell.effects import WRITING, Kind

_NOTE = re.compile(r"(?i)(^|/)\.flow/notes/.")


def check_decisions(case: Case) -> Verdict | None:
    for effect in case.effects(Kind.DECIDES):
        reason = f"{quoted(effect.command)} records a decision of yours. Allow it if you made it."
        return Verdict("user-decisions", Action.ASK, reason)
    return None


def check_notes(case: Case) -> Verdict | None:
    places = (
        place for effect in case.effects(*WRITING) for place in case.terrain.places(effect.path)
    )
    if not any(map(_NOTE.search, places)):
        return None
    reason = (
        "a note is checked as it is written. Use `flowrail note add TITLE TEXT`, "
        "with --replace to rewrite one."
    )
    return Verdict("notes", Action.DENY, reason)
