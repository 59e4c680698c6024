"""Claude Code's hook JSON, to events and from replies."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from flowrail.checks.type_safety import MAX_CHARACTERS
from flowrail.engine.commands import NAMES
from flowrail.engine.core import Engine
from flowrail.errors import FlowError
from flowrail.events import (
    Agent,
    BatchFinished,
    Brief,
    CommandTyped,
    Edit,
    Event,
    FileEdited,
    Origin,
    PromptSubmitted,
    Reply,
    SessionStarted,
    SubagentStarted,
    SubagentStopping,
    ToolCall,
    ToolRequested,
)
from flowrail.hosts.transcript import HOST_TEXT, ClaudeTranscript
from flowrail.processes import command_line_of
from flowrail.storage import read_text
from flowrail.text import fingerprint, printable

Json = dict[str, Any]

_WRITES = {"Write": "file_path", "Edit": "file_path", "NotebookEdit": "notebook_path"}
_READS = {"Read": "file_path", "Glob": "pattern", "Grep": "glob"}
_SHELLS = ("Bash", "PowerShell", "Monitor")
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
    if not isinstance(payload, dict) or not _text(payload, "hook_event_name"):
        raise FlowError("A hook input is a JSON object with a `hook_event_name`.")
    event = _decode(payload, client_pid)
    return _encode(payload["hook_event_name"], engine.handle(event, is_cancelled)) if event else {}


def _decode(payload: Json, client_pid: int | None) -> Event | None:
    name, prompt = payload["hook_event_name"], _text(payload, "prompt")
    agent = Agent(_text(payload, "agent_id"), _text(payload, "agent_type"))
    unique = _text(payload, "tool_use_id") or _text(payload, "prompt_id")
    origin = Origin(
        session_id=_text(payload, "session_id"),
        agent=agent,
        cwd=Path(_text(payload, "cwd") or project_start() or Path.cwd()),
        transcript=ClaudeTranscript(_text(payload, "transcript_path")),
        client_pid=client_pid,
        event_id=unique and fingerprint(f"{name} {unique} {agent.id} {prompt}"),
    )
    match name:
        case "PreToolUse":
            return ToolRequested(origin, _tool_call(payload))
        case "PostToolUse" if edit := _edit(payload, origin.cwd):
            return FileEdited(origin, edit)
        case "PostToolBatch":
            return BatchFinished(origin)
        case "UserPromptSubmit" if not _is_own_command(prompt):
            return PromptSubmitted(origin, prompt, from_user=not HOST_TEXT.match(prompt))
        case "UserPromptExpansion" if not agent.id:
            plugin, _, command = _text(payload, "command_name").partition(":")
            is_ours = plugin == "flow" and command in NAMES
            return (
                CommandTyped(origin, command, _text(payload, "command_args")) if is_ours else None
            )
        case "SessionStart":
            source = _text(payload, "source")
            return SessionStarted(
                origin, source, _resumed(client_pid) if source == "fork" else None
            )
        case "SubagentStart" if agent.id:
            return SubagentStarted(origin, inherits_history=agent.type == "fork")
        case "SubagentStop" if agent.id:
            return SubagentStopping(origin, payload.get("stop_hook_active") in (True, "true"))
    return None


def _encode(name: str, reply: Reply) -> Json:
    output: Json = {"systemMessage": printable(reply.notice)} if reply.notice else {}
    specific: Json = {"additionalContext": reply.context} if reply.context else {}
    if reply.refusal and name == "PreToolUse":
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.refusal}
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


def _tool_call(payload: Json) -> ToolCall:
    tool, arguments = _text(payload, "tool_name"), _object(payload, "tool_input")
    reads = _text(arguments, _READS.get(tool, ""))
    if tool in ("Glob", "Grep"):
        folder = _text(arguments, "path")
        reads = os.path.join(folder, reads) if reads else folder
    agent_type = _text(arguments, "subagent_type") or "general-purpose"
    return ToolCall(
        id=_text(payload, "tool_use_id"),
        text=" | ".join(_strings(arguments)),
        reads=_path(reads) or None,
        writes=_path(_text(arguments, _WRITES.get(tool, ""))) or None,
        part=_text(arguments, "old_string") or _text(arguments, "cell_id"),
        command=_text(arguments, "command") if tool in _SHELLS else None,
        brief=Brief(agent_type, _text(arguments, "prompt")) if tool in ("Agent", "Task") else None,
    )


def _edit(payload: Json, cwd: Path) -> Edit | None:
    tool, arguments = _text(payload, "tool_name"), _object(payload, "tool_input")
    path = _path(_text(arguments, _WRITES.get(tool, "")))
    response, suffix = _object(payload, "tool_response"), PurePath(path).suffix
    original = _text(response, "originalFile")
    match tool:
        case "Write":
            return Edit(path, suffix, original, _text(arguments, "content"))
        case "Edit":
            return Edit(path, suffix, *_before_and_after(cwd / path, original, arguments))
        case "NotebookEdit":
            cell = _text(response, "cell_type") or _text(arguments, "cell_type")
            is_python = cell != "markdown" and _text(response, "language") in ("", "python")
            before, after = _text(response, "old_source"), _text(arguments, "new_source")
            return Edit(path, ".py" if is_python else "", before, after)
    return None


def _before_and_after(path: Path, original: str, arguments: Json) -> tuple[str, str]:
    """Whole files where they can be had: a fragment may lie inside a comment or a string."""
    old, new = _text(arguments, "old_string"), _text(arguments, "new_string")
    times = -1 if arguments.get("replace_all") else 1
    original = original.replace("\r\n", "\n")
    if old and old in original:
        return original, original.replace(old, new, times)
    with suppress(FlowError, OSError):
        if new in (present := read_text(path, MAX_CHARACTERS)):
            return original or present.replace(new, old, times), present
    return old, new


def _path(text: str) -> str:
    """The host trims a path before it uses it. No file system takes a NUL or half a character."""
    return text.strip().replace("\0", "").encode(errors="replace").decode()


def _text(source: Json, key: str) -> str:
    value = source.get(key)
    return value if isinstance(value, str) else ""


def _object(source: Json, key: str) -> Json:
    value = source.get(key)
    return value if isinstance(value, dict) else {}


def _strings(arguments: Json) -> list[str]:
    found: list[str] = []
    nodes: list[Json | list[Any]] = [arguments]
    for node in nodes:
        for value in node.values() if isinstance(node, dict) else node:
            if isinstance(value, str):
                found.append(value)
            elif isinstance(value, dict | list):
                nodes.append(value)
    return found
