"""When the engine itself fails: a lock still holds, other work goes on, and the user hears once."""

import sys
import traceback
from contextlib import suppress
from pathlib import Path

from flowrail import __version__
from flowrail.engine.tools import run_checks
from flowrail.engine.workspace import Workspace
from flowrail.events import Action, CommandTyped, Event, Reply, ToolRequested, Verdict
from flowrail.redaction import redact
from flowrail.storage import create_text
from flowrail.text import fingerprint, shorten


class Failures:
    def __init__(self) -> None:
        self._told: set[tuple[str, str]] = set()

    def reply(self, workspace: Workspace, event: Event, error: Exception) -> Reply:
        cause = shorten(redact(f"{type(error).__name__}: {error}"), 300)
        if isinstance(event, CommandTyped):
            return Reply(
                refusal=f"/flow:{event.name} failed: {cause}. /flow:phase shows the state."
            )
        verdict = _judge(workspace, event, cause) if isinstance(event, ToolRequested) else None
        notice = ""
        if self._is_news(workspace, event, error):
            notice = (
                f"Flow: rules are not being delivered, though phase locks still hold. {cause}. "
                f"Check that {workspace.state} can be written. It holds a log of this, if so."
            )
        return Reply(notice=notice, refusal=str(verdict or ""))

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


def _judge(workspace: Workspace, event: ToolRequested, cause: str) -> Verdict | None:
    project, origin, path = workspace.project, event.origin, event.call.writes
    home = project.root
    with suppress(OSError):
        home = Path(workspace.records(origin.session_id).session.home or home)
    places = project.places(path, origin.cwd) if path else []
    try:
        entry = workspace.sessions(home).read().get(origin.session_id)
    except Exception:
        if places:
            reason = (
                f"this session's phase cannot be read ({cause}), so the write may be locked. "
                "Ask the user to mend or delete .flow/SESSIONS.json."
            )
            return Verdict("phase-lock", Action.DENY, reason)
        entry = None
    return run_checks(workspace, event, places, entry)
