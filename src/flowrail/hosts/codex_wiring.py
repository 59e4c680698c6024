"""Flow's entries in a project's .codex/ folder: its hooks, and the server that two of them call."""

import json
import tomllib

from flowrail.checks.codex_settings import COMMAND, SERVER, own_hooks
from flowrail.errors import FlowError
from flowrail.hosts.claude_tools import Json
from flowrail.hosts.liveness import CODEX_FOLDER
from flowrail.project import CONTRACT_VARIABLE
from flowrail.shell.scope import INHERITED

FILE = ".codex/hooks.json"
SERVER_FILE = ".codex/config.toml"
NOTICE = (
    "Codex skips these hooks until you trust them: open it in this project, trust the folder, "
    "and approve them in /hooks. `flowrail` must be on the PATH of everyone who uses Codex here."
)

_WITH_CONTEXT = ("SessionStart", "UserPromptSubmit", "PreToolUse", "SubagentStart")
_EVENTS = (*_WITH_CONTEXT, "PreModelRequest", "PostCompact", "Stop")
_IS_OFF = (
    "Flow is OFF in this session: flowrail did not run, so no rule is sent and no guard holds. "
    "Install flowrail, put it on your PATH and start Codex again."
)
# Codex fails a hook whose template names a field that the event lacks.
_FIELDS = {
    "PreToolUse": (
        "hook_event_name",
        "session_id",
        "cwd",
        "tool_name",
        "tool_input",
        "tool_use_id",
    ),
    "PreModelRequest": ("hook_event_name", "session_id", "cwd"),
}
# A thread has the id of its subagent, or else of its session. Both come before the tool's name.
_BACKSTOP = (
    r"""sh -c 'event=$(cat); id=${event%%\"tool_name\"*}; """
    r"""id=${id##*\"agent_id\":\"}; id=${id##*\"session_id\":\"}; id=${id%%\"*}; """
    f"""{{ read -r pid <"${{XDG_STATE_HOME:-$HOME/.local/state}}/flowrail/{CODEX_FOLDER}/$id" """
    f"""&& kill -0 "$pid"; }} 2>/dev/null || printf %s "$event" | {COMMAND}'"""
)
# Codex gives a server few variables besides these.
_VARIABLES = (
    *INHERITED,
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GUARDS_CONFIG_PATH",
    CONTRACT_VARIABLE,
)
_SERVER_TABLE = f"""\
# Flow's engine, for its hooks. It offers the model no tool.
[mcp_servers.{SERVER}]
command = "flowrail"
args = ["engine", "--codex"]
env_vars = {json.dumps(_VARIABLES)}
"""


def with_server(text: str) -> str:
    """The new text of the settings. It only grows at its end."""
    try:
        if SERVER in tomllib.loads(text).get("mcp_servers", ()):
            return text
        tomllib.loads(grown := "\n\n".join(filter(None, [text.rstrip("\n"), _SERVER_TABLE])))
    except (ValueError, TypeError, RecursionError) as error:
        raise _broken(
            f"cannot take the table [mcp_servers.{SERVER}]: {error}", SERVER_FILE
        ) from None
    return grown


def wired(text: str) -> str:
    """The file's new text. Whatever it holds keeps its place, since Codex ties trust to that."""
    settings = _parsed(text)
    present = {event for event, _, _ in own_hooks(settings)}
    missing = [event for event in _EVENTS if event not in present]
    for event in missing:
        settings["hooks"].setdefault(event, []).append({"hooks": _hooks(event)})
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n" if missing else text


def _hooks(event: str) -> list[Json]:
    process: Json = {"type": "command", "command": COMMAND}
    template = {field: f"${{{field}}}" for field in _FIELDS.get(event, ())}
    engine: Json = {"type": "mcp_tool", "server": SERVER, "tool": "hook", "input": template}
    if event in _WITH_CONTEXT:
        # The most that Codex allows. Its usual limit would cut the middle out of a rule.
        process["additionalContextLimit"], engine["additionalContextLimit"] = 0, 10_000
    if event == "SessionStart":
        process["command"] += f" || echo '{json.dumps({'systemMessage': _IS_OFF})}'"
    if event == "PreToolUse":
        return [process | {"command": _BACKSTOP, "commandWindows": COMMAND}, engine]
    return [engine if template else process]


def _parsed(text: str) -> Json:
    try:
        settings = json.loads(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise _broken(f"is not valid JSON: {error}") from None
    if not isinstance(settings, dict) or not isinstance(settings.setdefault("hooks", {}), dict):
        raise _broken("has to be an object, in which `hooks` is an object too")
    for event, groups in settings["hooks"].items():
        if not (isinstance(groups, list) and all(map(_is_group, groups))):
            raise _broken(f'needs a list of `{{"hooks": [...]}}` under `{event}`')
    return settings


def _is_group(group: object) -> bool:
    return isinstance(group, dict) and isinstance(group.get("hooks", []), list)


def _broken(fault: str, file: str = FILE) -> FlowError:
    return FlowError(f"{file} {fault}. It was left as it is. Mend it, and run this again.")
