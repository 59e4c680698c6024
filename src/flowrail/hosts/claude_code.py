"""Claude Code's hook JSON, to events and from replies."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from flowrail.engine.commands import NAMES
from flowrail.engine.core import Engine
from flowrail.errors import FlowError
from flowrail.events import (
    Agent,
    AgentStopping,
    BatchFinished,
    CommandTyped,
    Event,
    Origin,
    PromptSubmitted,
    Reply,
    SessionStarted,
    SubagentStarted,
    ToolRequested,
)
from flowrail.hosts.claude_tools import Json, object_at, text_at, tool_call
from flowrail.hosts.intake import UNREAD
from flowrail.hosts.transcript import HOST_TEXT, ClaudeTranscript
from flowrail.processes import command_line_of
from flowrail.text import fingerprint, printable

_RESUME_OPTION = re.compile(r"\0(?:--resume|-r)[\0=](?:[^\0]*/)?([0-9a-f-]{36})\b")


def project_start() -> Path | None:
    start = os.environ.get("CLAUDE_PROJECT_DIR")
    return Path(start) if start else None


def answer(
    engine: Engine,
    payload: object,
    client_pid: int | None = None,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> Json:
    fields = hook_input(payload)
    event = _decode(fields, client_pid)
    return encode(fields["hook_event_name"], engine.handle(event, is_cancelled)) if event else {}


def hook_input(payload: object) -> Json:
    if not isinstance(payload, dict) or not text_at(payload, "hook_event_name"):
        raise FlowError("A hook input is a JSON object with a `hook_event_name`.")
    return payload


def _decode(payload: Json, client_pid: int | None) -> Event | None:
    name, prompt = payload["hook_event_name"], text_at(payload, "prompt")
    agent = Agent(text_at(payload, "agent_id"), text_at(payload, "agent_type"))
    unique = text_at(payload, "tool_use_id") or text_at(payload, "prompt_id")
    origin = Origin(
        session_id=text_at(payload, "session_id"),
        agent=agent,
        cwd=Path(text_at(payload, "cwd") or project_start() or Path.cwd()),
        transcript=ClaudeTranscript(text_at(payload, "transcript_path")),
        client_pid=client_pid,
        event_id=unique and fingerprint(f"{name} {unique} {agent.id} {prompt}"),
        turn_id=text_at(payload, "prompt_id"),
        is_unread=payload.get("tool_input") == UNREAD,
    )
    match name:
        case "PreToolUse":
            tool, arguments = text_at(payload, "tool_name"), object_at(payload, "tool_input")
            return ToolRequested(origin, tool_call(unique, tool, arguments))
        case "PostToolBatch":
            return BatchFinished(origin)
        case "UserPromptSubmit" if not _is_own_command(prompt):
            return PromptSubmitted(origin, prompt, from_user=not HOST_TEXT.match(prompt))
        case "UserPromptExpansion" if not agent.id:
            plugin, _, command = text_at(payload, "command_name").partition(":")
            is_ours = plugin == "flow" and command in NAMES
            return (
                CommandTyped(origin, command, text_at(payload, "command_args")) if is_ours else None
            )
        case "SessionStart":
            source = text_at(payload, "source")
            return SessionStarted(
                origin, source, _resumed(client_pid) if source == "fork" else None
            )
    return agent_event(payload, origin)


def agent_event(payload: Json, origin: Origin) -> Event | None:
    """An agent starts or stops."""
    name, agent = payload["hook_event_name"], origin.agent
    match name:
        case "SubagentStart" if agent.id:
            return SubagentStarted(origin, inherits_history=agent.type == "fork")
        case "Stop" | "SubagentStop" if agent.id or name == "Stop":
            is_held = payload.get("stop_hook_active") in (True, "true")
            return AgentStopping(origin, is_held, text_at(payload, "last_assistant_message"))
    return None


def encode(name: str, reply: Reply) -> Json:
    output: Json = {"systemMessage": printable(reply.notice)} if reply.notice else {}
    specific: Json = {"additionalContext": reply.context} if reply.context else {}
    if reply.refusal and name == "PreToolUse":
        refusal = printable(reply.refusal)
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": refusal}
    elif reply.question:
        question = printable(reply.question)
        specific |= {"permissionDecision": "ask", "permissionDecisionReason": question}
    elif reply.refusal:
        output |= {"decision": "block", "reason": printable(reply.refusal)}
    elif reply.report:
        # Blocked rather than stopped, which would leave the report in the model's context.
        output |= {"decision": "block", "reason": printable(reply.report)}
        specific["suppressOriginalPrompt"] = True
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return output


def _is_own_command(prompt: str) -> bool:
    """Its expansion follows. If that is refused, context given now would be dropped unseen."""
    typed = re.match(r"\s*/(?:flow:)?([\w-]+)(\s|$)", prompt)
    return bool(typed and typed[1] in NAMES)


def _resumed(client_pid: int | None) -> str | None:
    found = _RESUME_OPTION.search("\0".join(command_line_of(client_pid)))
    return found[1] if found else None
