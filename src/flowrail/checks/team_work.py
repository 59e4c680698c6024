"""Answers are the user's to give, and a note is written only through its checks."""

import re

from flowrail.checks.case import Case, quoted
from flowrail.checks.rewrites import present_text
from flowrail.events import Action, Verdict
from flowrail.shell.effects import WRITING, Kind

_TASK = re.compile(r"(?i)\.flow/[^/]+\.md")
_NOTE = re.compile(r"(?i)(^|/)\.flow/notes/.")


def check_decisions(case: Case) -> Verdict | None:
    for effect in case.effects(Kind.DECIDES):
        reason = f"{quoted(effect.command)} records a decision of yours. Allow it if you made it."
        return Verdict("user-decisions", Action.ASK, reason)
    for effect in case.effects(*WRITING):
        place = case.terrain.place(effect.path) or ""
        if _TASK.fullmatch(place) and (decision := _decided_by_edit(case, effect.path)):
            reason = f"this edit of {place} {decision}. Allow it if that is your decision."
            return Verdict("user-decisions", Action.ASK, reason)
    return None


def _decided_by_edit(case: Case, path: str) -> str:
    from flowrail.tasks.task import Task

    before = Task("", present_text(path))
    if not (rewrite := next((each for each in case.rewrites if each.path == path), None)):
        return "may settle an open question" * bool(before.open_questions)
    after = Task("", rewrite.whole_texts[1])
    still_open = {question.id for question in after.open_questions}
    decisions = {
        "settles an open question": any(q.id not in still_open for q in before.open_questions),
        "waives its docs and tests": after.waiver not in ("", before.waiver),
        "marks it as approved": before.is_proposed and not after.is_proposed,
    }
    return " and ".join(decision for decision, is_made in decisions.items() if is_made)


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
