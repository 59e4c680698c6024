"""Codex's hook JSON, to events and from replies. It is Claude Code's, but for what stands here."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from flowrail import environment_secrets
from flowrail.engine.core import Engine
from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError
from flowrail.events import (
    Agent,
    Event,
    Origin,
    PromptSubmitted,
    Reply,
    SessionStarted,
    ToolRequested,
)
from flowrail.hosts import claude_code
from flowrail.hosts.claude_tools import Json, object_at, text_at
from flowrail.hosts.codex_gaps import NO_WORKFLOW, what_is_off
from flowrail.hosts.codex_tools import tool_call
from flowrail.hosts.intake import UNREAD
from flowrail.hosts.transcript import ClaudeTranscript
from flowrail.rules.ledger import Ledger
from flowrail.text import bytes_in, fingerprint, shorten

# A refusal counts as the tool's output, which Codex cuts at 40,000 bytes with all else in it.
MAX_REFUSAL_BYTES = 10_000
# It cuts the context from an `mcp_tool` hook there too, and that holds the reasons as well.
MAX_RULE_BYTES = 32_000

_NOBODY_TO_ASK = (
    "This is the user's decision, and Codex cannot put it to them, so the call was refused. "
    "Do not try another way. Tell the user, who can do it themselves or, if it is a guard or a "
    'rule\'s check, set that to "warn".'
)
# Codex drops whatever these hooks say, so they must not be the occasion to send a rule.
_BOOKKEEPING = {"PreModelRequest": Ledger.mark_read, "PostCompact": Ledger.forget_sent}


def keep_conversation_private() -> None:
    """Flow's models are Anthropic's. Only the user's environment can send Codex's work there."""
    if os.environ.get("FLOW_RELEVANCE", "").strip().lower() not in ("claude", "api"):
        os.environ["FLOW_RELEVANCE"] = "off"


def answer(engine: Engine, fields: Json, start: Path) -> Json:
    """`start` is the session's folder. An input's `cwd` is wherever its command is to run."""
    name, origin = fields["hook_event_name"], _origin(fields, start)
    if name in _BOOKKEEPING:
        _keep_books(engine.workspace(start), name, origin)
        return {}
    event = _decode(fields, origin)
    if isinstance(event, PromptSubmitted) and event.from_user and event.text.startswith("/flow:"):
        return claude_code.encode(name, Reply(refusal=NO_WORKFLOW))
    if isinstance(event, SessionStarted):
        _leave_traces(engine.workspace(start), origin.session_id)
    if isinstance(event, SessionStarted) and event.source == "startup":
        _announce_gaps(engine.workspace(start), origin.session_id)
    return claude_code.encode(name, _fitted(engine.handle(event), event)) if event else {}


def _origin(fields: Json, start: Path) -> Origin:
    agent_id, agent_type = text_at(fields, "agent_id"), text_at(fields, "agent_type")
    call_id = text_at(fields, "tool_use_id")
    return Origin(
        session_id=text_at(fields, "session_id"),
        agent=Agent(agent_id, agent_type, reads_claude_md=False, is_on_record=False),
        cwd=start / text_at(fields, "cwd"),
        transcript=ClaudeTranscript(""),  # An empty one: the format of Codex's is not stable.
        client_pid=None,
        event_id=call_id and fingerprint(f"{call_id} {text_at(fields, 'tool_name')}"),
        is_unread=fields.get("tool_input") == UNREAD,
        reports_batches=False,
        max_rule_bytes=MAX_RULE_BYTES,
    )


def _decode(fields: Json, origin: Origin) -> Event | None:
    match fields["hook_event_name"]:
        case "PreToolUse":
            call_id, tool = text_at(fields, "tool_use_id"), text_at(fields, "tool_name")
            return ToolRequested(origin, tool_call(call_id, tool, object_at(fields, "tool_input")))
        case "UserPromptSubmit":
            return PromptSubmitted(origin, text_at(fields, "prompt"), not origin.agent.id)
        case "SessionStart":
            # Nothing names a fork's parent, so it is sent its rules as a new session is.
            source = text_at(fields, "source")
            return SessionStarted(
                origin, source if source in ("resume", "compact") else "startup", None
            )
    return claude_code.agent_event(fields, origin)


def _keep_books(workspace: Workspace, name: str, origin: Origin) -> None:
    # The next event reports state that cannot be kept.
    with suppress(FlowError, OSError), workspace.editing(origin.session_id) as records:
        _BOOKKEEPING[name](records.agent(origin.agent.id))


def _leave_traces(workspace: Workspace, session_id: str) -> None:
    with suppress(FlowError, OSError), workspace.editing(session_id) as records:
        records.session.secret_traces = environment_secrets.traces()


def _announce_gaps(workspace: Workspace, session_id: str) -> None:
    with suppress(Exception):  # The engine meets the same fault, and reports it.
        workspace.leave_word(session_id, what_is_off(workspace))


def _fitted(reply: Reply, event: Event) -> Reply:
    """Codex takes `ask` for a broken hook, and runs the call."""
    refusal = reply.refusal or (reply.question and f"{reply.question}\n{_NOBODY_TO_ASK}")
    context = reply.context
    if isinstance(event, ToolRequested) and bytes_in(refusal) > MAX_REFUSAL_BYTES:
        context = "\n\n".join(filter(None, [refusal, context]))
        opening = shorten(refusal.partition("\n")[0], 1_000)
        refusal = f"{opening}\nThe rest is in the message beside this one."
    return replace(reply, context=context, refusal=refusal, question="")
