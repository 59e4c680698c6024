"""Claude Code's tools, as what they read, write and run."""

import os
from typing import Any

from flowrail.events import MAX_TEXTS, Brief, Script, ToolCall
from flowrail.hosts.intake import UNREAD
from flowrail.hosts.mcp_tools import interpreted

Json = dict[str, Any]

_WRITES = {"Write": "file_path", "Edit": "file_path", "NotebookEdit": "notebook_path"}
_CONTENTS = ("content", "new_string", "new_source", "contents", "text", "body", "newText", "repl")
_READS = {"Read": "file_path", "Glob": "pattern", "Grep": "glob"}
DELEGATES = ("Agent", "Task")
_SENDS_PROMPTS = ("CronCreate", "ScheduleWakeup", "SendMessage", "RemoteTrigger")


def text_at(source: Json, key: str) -> str:
    value = source.get(key)
    return value if isinstance(value, str) else ""


def object_at(source: Json, key: str) -> Json:
    value = source.get(key)
    return value if isinstance(value, dict) else {}


def _usable_path(text: str) -> str:
    """The host trims a path before it uses it."""
    return usable(text.strip())


def usable(text: str) -> str:
    """No file system takes a NUL or half a character."""
    return text.replace("\0", "").encode(errors="replace").decode()


def tool_call(call_id: str, tool: str, arguments: Json) -> ToolCall:
    pairs = _strings(arguments)
    if arguments == UNREAD or len(pairs) > MAX_TEXTS:
        return ToolCall(call_id, tool, "", is_unread=True)
    reads = text_at(arguments, _READS.get(tool, ""))
    if tool in ("Glob", "Grep"):
        folder = text_at(arguments, "path")
        reads = os.path.join(folder, reads) if reads else folder
    command = usable(text_at(arguments, "command"))
    shell = {"Bash": "sh", "Monitor": "sh", "PowerShell": "powershell"}.get(tool)
    agent_type = text_at(arguments, "subagent_type") or "general-purpose"
    is_new_cell = text_at(arguments, "edit_mode") == "insert"
    call = ToolCall(
        id=call_id,
        name=tool,
        text=" | ".join(value for _, value in pairs),
        arguments=arguments,
        reads=_paths(reads),
        writes=_paths(text_at(arguments, _WRITES.get(tool, ""))),
        part=text_at(arguments, "old_string") or text_at(arguments, "cell_id") * (not is_new_cell),
        content="\n".join(value for key, value in pairs if key in _CONTENTS),
        cell_type=text_at(arguments, "cell_type") if tool == "NotebookEdit" else None,
        script=Script(command, shell) if shell and command else None,
        in_background=tool == "Monitor" or arguments.get("run_in_background") is True,
        prompts=tuple(value for _, value in pairs) if tool in _SENDS_PROMPTS else (),
        brief=Brief(agent_type, text_at(arguments, "prompt")) if tool in DELEGATES else None,
        recipient=text_at(arguments, "to")[:100] if tool == "SendMessage" else "",
    )
    if not tool.startswith("mcp__"):
        return call
    switches = {key for key, value in arguments.items() if value is True}
    return interpreted(call, [(key, usable(value)) for key, value in pairs], switches)


def _paths(*texts: str) -> tuple[str, ...]:
    return tuple(filter(None, map(_usable_path, texts)))


def _strings(arguments: Json) -> list[tuple[str, str]]:
    """Each string at any depth, with the key that it stands under."""
    found: list[tuple[str, str]] = []
    nodes: list[tuple[str, Any]] = list(arguments.items())
    for key, value in nodes:
        if isinstance(value, str):
            found.append((key, value))
        elif isinstance(value, dict):
            nodes += value.items()
        elif isinstance(value, list):
            nodes += ((key, item) for item in value)
    return found
