"""Flow's entries in a project's .codex/hooks.json."""

import json

from flowrail.checks.codex_settings import COMMAND, own_hooks
from flowrail.errors import FlowError
from flowrail.hosts.claude_tools import Json

FILE = ".codex/hooks.json"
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


def wired(text: str) -> str:
    """The file's new text. Whatever it holds keeps its place, since Codex ties trust to that."""
    settings = _parsed(text)
    present = {event for event, _, _ in own_hooks(settings)}
    missing = [event for event in _EVENTS if event not in present]
    for event in missing:
        settings["hooks"].setdefault(event, []).append({"hooks": [_hook(event)]})
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n" if missing else text


def _hook(event: str) -> Json:
    hook: Json = {"type": "command", "command": COMMAND}
    if event == "SessionStart":
        hook["command"] += f" || echo '{json.dumps({'systemMessage': _IS_OFF})}'"
    if event in _WITH_CONTEXT:
        # Flow keeps to a limit of its own. Codex's would cut the middle out of a rule.
        hook["additionalContextLimit"] = 0
    return hook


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


def _broken(fault: str) -> FlowError:
    return FlowError(f"{FILE} {fault}. It was left as it is. Mend it, and run this again.")
