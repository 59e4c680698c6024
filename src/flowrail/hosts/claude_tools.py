"""Claude Code's tools, and those of MCP servers, as what they read, write and run."""

import os
import re
import shlex
from dataclasses import replace
from typing import Any

from flowrail.events import Brief, Script, ToolCall

Json = dict[str, Any]

WRITES = {"Write": "file_path", "Edit": "file_path", "NotebookEdit": "notebook_path"}
_CONTENTS = ("content", "new_string", "new_source", "contents", "text", "body", "newText")
_READS = {"Read": "file_path", "Glob": "pattern", "Grep": "glob"}
_SENDS_PROMPTS = ("CronCreate", "ScheduleWakeup", "SendMessage", "RemoteTrigger")

_PATH_KEY = re.compile(
    r"(?i)(?!xpath|json_?path|name_path)\w*paths?|\w*file_?names?|(\w+_)?files?|dir(ectory)?|folder"
    r"|source|destination|pathInProject|uri"
)
_REMOTE_KEY = re.compile(r"(?i)owner|repo(sitory)?|bucket\w*|project_?id|url|channel\w*|host")
_COMMAND_KEYS = ("command", "cmd", "script")
_MCP_VERBS = {
    "reads": "read get list search find grep query show view describe stat tree diff log info",
    "deletes": "delete remove rm unlink trash",
    "moves": "move rename mv",
    "writes": "write edit create replace insert patch apply append update save mkdir format "
    "reformat copy modify touch set put fix refactor generate download export screenshot",
}


def text_at(source: Json, key: str) -> str:
    value = source.get(key)
    return value if isinstance(value, str) else ""


def usable_path(text: str) -> str:
    """The host trims a path before it uses it."""
    return _usable(text.strip())


def _usable(text: str) -> str:
    """No file system takes a NUL or half a character."""
    return text.replace("\0", "").encode(errors="replace").decode()


def tool_call(call_id: str, tool: str, arguments: Json) -> ToolCall:
    pairs = _strings(arguments)
    reads = text_at(arguments, _READS.get(tool, ""))
    if tool in ("Glob", "Grep"):
        folder = text_at(arguments, "path")
        reads = os.path.join(folder, reads) if reads else folder
    command = _usable(text_at(arguments, "command"))
    shell = {"Bash": "sh", "Monitor": "sh", "PowerShell": "powershell"}.get(tool)
    agent_type = text_at(arguments, "subagent_type") or "general-purpose"
    call = ToolCall(
        id=call_id,
        name=tool,
        text=" | ".join(value for _, value in pairs),
        reads=_paths(reads),
        writes=_paths(text_at(arguments, WRITES.get(tool, ""))),
        part=text_at(arguments, "old_string") or text_at(arguments, "cell_id"),
        content="\n".join(value for key, value in pairs if key in _CONTENTS),
        script=Script(command, shell) if shell and command else None,
        in_background=tool == "Monitor" or arguments.get("run_in_background") is True,
        prompts=tuple(value for _, value in pairs) if tool in _SENDS_PROMPTS else (),
        brief=Brief(agent_type, text_at(arguments, "prompt"))
        if tool in ("Agent", "Task")
        else None,
    )
    return _from_server(call, pairs) if tool.startswith("mcp__") else call


def _from_server(call: ToolCall, pairs: list[tuple[str, str]]) -> ToolCall:
    """A server's tools are known only by their names and those of their arguments."""
    name, given = call.name.rpartition("__")[2], dict(pairs)
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower())
    verb = next(
        (v for word in words for v, known in _MCP_VERBS.items() if word in known.split()), ""
    )
    command = next((given[key] for key in _COMMAND_KEYS if key in given), "")
    if command and {"execute", "exec", "run", "start", "shell", "terminal", "bash"} & {*words}:
        is_shell = "script" not in given or {"shell", "bash"} & {*words}
        return replace(call, script=Script(_usable(command), "sh") if is_shell else None)
    if statement := given.get("sql") or ("sql" in call.name.lower() and given.get("query")):
        return replace(call, script=Script(_usable(statement), "sql"))
    if words[:1] == ["git"] and "repo_path" in given:
        subcommand = "branch new" if "create" in words else "".join(words[1:2])
        command = f"git -C {shlex.quote(usable_path(given['repo_path']))} {subcommand}"
        return replace(call, script=Script(command, "sh"))
    if any(_REMOTE_KEY.fullmatch(key) for key in given):
        return call
    found = [v.removeprefix("file://") for key, v in pairs if _PATH_KEY.fullmatch(key)]
    paths = _paths(*(path for path in found if "://" not in path and "\n" not in path))
    match verb:
        case "reads":
            return replace(call, reads=paths)
        case "writes":
            return replace(call, writes=paths[-1:] if "copy" in words else paths)
        case "deletes" if "symbol" not in words and "lines" not in words:
            return replace(call, deletes=paths)
        case "moves" if len(paths) > 1:
            return replace(call, moves=paths[:-1], writes=paths[-1:])
        case "deletes" | "moves":
            return replace(call, writes=paths)
    return replace(call, touches=paths)


def _paths(*texts: str) -> tuple[str, ...]:
    return tuple(filter(None, map(usable_path, texts)))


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
