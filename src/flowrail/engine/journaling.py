"""What the journal keeps of an event. It is written once the host has its reply."""

import threading
from collections import deque
from typing import NamedTuple

from flowrail.engine.scene import Scene
from flowrail.engine.terms import Terms
from flowrail.engine.workspace import Workspace
from flowrail.events import (
    Action,
    AgentStopping,
    BatchFinished,
    CommandTyped,
    Event,
    PromptSubmitted,
    Reply,
    SessionStarted,
    SubagentStarted,
    ToolRequested,
    Verdict,
)
from flowrail.journal.calls import recorded
from flowrail.journal.seals import Json
from flowrail.redaction import excerpt
from flowrail.text import tokens_in

MAX_VERDICTS = 50
MAX_UNWRITTEN = 64

_NAMES = {
    SessionStarted: "start",
    PromptSubmitted: "prompt",
    CommandTyped: "command",
    ToolRequested: "tool",
    BatchFinished: "batch",
    SubagentStarted: "subagent",
    AgentStopping: "stop",
}


class Handled(NamedTuple):
    workspace: Workspace
    event: Event
    reply: Reply
    seconds: float
    scene: Scene | None


class Scribe:
    def __init__(self) -> None:
        self._unwritten: deque[Handled] = deque()
        self._terms, self._turn = Terms(), threading.Lock()

    def take(self, handled: Handled) -> None:
        self._unwritten.append(handled)
        if len(self._unwritten) > MAX_UNWRITTEN:  # Events are coming with no pause.
            self.write()

    def write(self) -> None:
        """A session hears of a failure at its next event."""
        with self._turn:
            while self._unwritten:
                handled = self._unwritten.popleft()
                try:
                    self._write(handled)
                except Exception as error:
                    word = f"the journal is not being written: {excerpt(str(error), 200)}."
                    handled.workspace.leave_word(handled.event.origin.session_id, word)

    def _write(self, handled: Handled) -> None:
        workspace, event, reply, seconds, scene = handled
        if not workspace.config().journal_enabled:
            return
        agent = event.origin.agent
        entry = {
            "event": _NAMES[type(event)],
            "session": event.origin.session_id,
            "agent": agent.id,
            "agent_type": agent.type,
            "ms": round(seconds * 1000, 2),
            "command": event.name if isinstance(event, CommandTyped) else "",
            "begins_turn": bool(scene and scene.begins_turn),
            "refused": bool(reply.refusal),
        }
        entry |= _details(scene) if scene else {"failed": True}
        entry = {name: value for name, value in entry.items() if value or type(value) is float}
        if not (scene and (scene.case or scene.observed)):
            workspace.record(entry)
            return
        file = workspace.record(entry | {"terms": self._terms.entry_for(scene)["terms"]})
        self._terms.record(scene, file)


def _details(scene: Scene) -> Json:
    sent = [
        {
            "rule": rule.name,
            "tokens": tokens_in(text),
            "why": "always" if rule.always else excerpt(scene.ledger.why(rule), 200),
        }
        | ({"continued": True} if is_continued else {})
        for rule, text, is_continued in scene.sent
    ]
    raised = {"action": "ask", "set_to": "warn"} if scene.is_distrusted else {}
    verdicts = [
        _judged(scene, verdict) | (raised if verdict.action is Action.WARN else {})
        for verdict in scene.verdicts[:MAX_VERDICTS]
    ]
    late = scene.late_verdicts[:MAX_VERDICTS]
    verdicts += [_judged(scene, verdict) | {"afterwards": True} for verdict in late]
    details: Json = {"sent": sent, "verdicts": verdicts, "contract": scene.observed}
    if case := scene.case:
        task = {"phase": case.entry.phase, "task": case.entry.task_file} if case.entry else {}
        details |= {"call": recorded(case), "trust": scene.trust, **task}
    return details


def _judged(scene: Scene, verdict: Verdict) -> Json:
    return as_recorded(verdict) | ({"shown": verdict.rule in scene.read} if verdict.rule else {})


def as_recorded(verdict: Verdict) -> Json:
    fields = {"check": verdict.check, "action": verdict.action.name.lower()}
    fields["reason"] = excerpt(verdict.reason.partition("\n")[0], 300)
    return fields | ({"rule": verdict.rule} if verdict.rule else {})
