"""When the engine itself fails: a lock still holds, other work goes on, and the user hears once."""

import sys
import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from flowrail import __version__
from flowrail.checks.in_rules.calls import enforce
from flowrail.checks.judgement import Judgement, judge
from flowrail.engine.workspace import Workspace
from flowrail.events import Action, CommandTyped, Event, Reply, ToolRequested
from flowrail.phase import Phase
from flowrail.redaction import redact
from flowrail.storage import create_text
from flowrail.text import fingerprint, shorten
from flowrail.workflow.sessions import Entry


class Failures:
    def __init__(self) -> None:
        self._told: set[tuple[str, str]] = set()

    def reply(self, workspace: Workspace, event: Event, error: Exception) -> Reply:
        cause = shorten(redact(f"{type(error).__name__}: {error}"), 300)
        if isinstance(event, CommandTyped):
            return Reply(
                refusal=f"/flow:{event.name} failed: {cause}. /flow:phase shows the state."
            )
        found = _judge(workspace, event, cause) if isinstance(event, ToolRequested) else Judgement()
        notice = ""
        if self._is_news(workspace, event, error):
            notice = (
                f"Flow: rules are not being delivered, though locks and guards hold. {cause}. "
                f"Check that {workspace.state} can be written. It holds a log of this, if so."
            )
        return Reply("", notice, found.reasons(Action.DENY), found.reasons(Action.ASK))

    def _is_news(self, workspace: Workspace, event: Event, error: Exception) -> bool:
        session, kind = event.origin.session_id, type(error).__name__
        if event.origin.agent.id or (session, kind) in self._told:
            return False
        self._told.add((session, kind))
        trace = redact("".join(traceback.format_exception(error)))
        path = workspace.records(session).folder / f"error-{fingerprint(kind)}.log"
        with suppress(OSError):
            # The log's presence tells the next one-shot that the user knows.
            return create_text(path, f"flowrail {__version__}, Python {sys.version}\n{trace}")
        return True


def _judge(workspace: Workspace, event: ToolRequested, cause: str) -> Judgement:
    from flowrail.contracts.monitor import listed_objections

    origin, home = event.origin, workspace.project.root
    with suppress(OSError):
        home = Path(workspace.records(origin.session_id).session.home or home)
    try:
        entry = workspace.sessions(home).read().get(origin.session_id)
    except Exception:
        judgement = judge(workspace.case(event.call, origin.cwd, Entry(Phase.PLANNING, "")))
        reason = (
            f"this session's phase cannot be read ({cause}), so the project may be locked. "
            "Ask the user to mend or delete .flow/SESSIONS.json."
        )
        verdicts = judgement.verdicts
        return Judgement(
            [replace(v, reason=reason) if v.check == "phase-lock" else v for v in verdicts]
        )
    case = workspace.case(event.call, origin.cwd, entry)
    judgement = judge(case)
    with suppress(Exception):  # The rules may be what failed, and the other verdicts must stand.
        judgement.verdicts += listed_objections(workspace.contract(), case)
        enforce(judgement, case, workspace.catalog().enforcing)
    return judgement
