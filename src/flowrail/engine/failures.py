"""When the engine itself fails: a lock still holds, other work goes on, and the user hears once."""

import os
import sys
import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from flowrail import __version__
from flowrail.checks.case import Case
from flowrail.checks.in_rules.calls import enforce
from flowrail.checks.judgement import Judgement, judge
from flowrail.checks.policy import Policy
from flowrail.engine.workspace import Workspace
from flowrail.events import Action, CommandTyped, Event, Origin, Reply, ToolRequested
from flowrail.phase import Phase
from flowrail.redaction import redact
from flowrail.shipped import REMOVED, is_removed
from flowrail.text import fingerprint, shorten
from flowrail.workflow.sessions import Entry


class Failures:
    def __init__(self) -> None:
        self._told: set[tuple[str, str]] = set()

    def reply(self, workspace: Workspace, event: Event, error: Exception) -> Reply:
        cause = shorten(redact(f"{type(error).__name__}: {error}"), 300)
        if isinstance(event, CommandTyped):
            cause = REMOVED if is_removed() else f"{cause}."
            state = _phase_now(workspace, event.origin)
            return Reply(refusal=f"/flow:{event.name} failed: {cause} {state}")
        found = _judge(workspace, event, cause) if isinstance(event, ToolRequested) else Judgement()
        notice = "" if event.origin.agent.id else self._notice(workspace, event, error, cause)
        return Reply("", notice, found.reasons(Action.DENY), found.reasons(Action.ASK))

    def _notice(self, workspace: Workspace, event: Event, error: Exception, cause: str) -> str:
        session = event.origin.session_id
        if is_removed():
            return f"Flow: {REMOVED}" if _is_removal_news(workspace, session) else ""
        if not self._is_news(workspace, session, error):
            return ""
        return (
            f"Flow: rules are not being delivered, though locks and guards hold. {cause}. "
            f"Check that {workspace.state} can be written. It holds a log of this, if so."
        )

    def _is_news(self, workspace: Workspace, session: str, error: Exception) -> bool:
        kind = type(error).__name__
        if (session, kind) in self._told:
            return False
        self._told.add((session, kind))
        trace = redact("".join(traceback.format_exception(error)))
        log = f"flowrail {__version__}, Python {sys.version}\n{trace}"
        path = workspace.records(session).folder / f"error-{fingerprint(kind)}.log"
        # The log tells the next one-shot that the user knows, even if a full disk leaves it empty.
        if os.path.exists(path):
            return False
        with suppress(OSError):
            path.write_text(log, "utf-8", "replace")
        return True


def _is_removal_news(workspace: Workspace, session: str) -> bool:
    with suppress(OSError), workspace.editing(session) as records:
        if (key := fingerprint(REMOVED)) in records.session.told:
            return False
        records.session.told.append(key)
    return True


def _entry(workspace: Workspace, origin: Origin) -> Entry | None:
    home = workspace.project.root
    with suppress(OSError):
        home = Path(workspace.records(origin.session_id).session.home or home)
    return workspace.sessions(home).read().get(origin.session_id)


def _phase_now(workspace: Workspace, origin: Origin) -> str:
    """The move may have been made before the fault, and /flow:phase may fail as this did."""
    with suppress(Exception):
        entry = _entry(workspace, origin)
        phase = entry.phase if entry else Phase.NONE
        return f"The phase is {phase}, and writes are {'locked' if phase.locked else 'unlocked'}."
    return "The phase cannot be read, so writes are refused."


def _case(workspace: Workspace, event: ToolRequested, entry: Entry | None) -> Case:
    policy = Policy()
    with suppress(Exception):  # The settings may be what failed, and the lock needs none.
        policy = workspace.policy()
    return workspace.case(event.call, event.origin.cwd, entry, policy)


def _judge(workspace: Workspace, event: ToolRequested, cause: str) -> Judgement:
    try:
        entry = _entry(workspace, event.origin)
    except Exception:
        judgement = judge(_case(workspace, event, Entry(Phase.PLANNING, "")))
        reason = (
            f"this session's phase cannot be read ({cause}), so the project may be locked. "
            "Ask the user to mend or delete .flow/SESSIONS.json."
        )
        verdicts = judgement.verdicts
        return Judgement(
            [replace(v, reason=reason) if v.check == "phase-lock" else v for v in verdicts]
        )
    case = _case(workspace, event, entry)
    judgement = judge(case)
    with suppress(Exception):  # The rules may be what failed, and the other verdicts must stand.
        from flowrail.contracts.monitor import listed_objections

        judgement.verdicts += listed_objections(workspace.contract(), case)
        enforce(judgement, case, workspace.catalog().enforcing)
    return judgement
