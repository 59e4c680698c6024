"""Print hooks/hooks.json, in which every event repeats the same template."""

import json
from typing import Any

COMMON = (
    *("hook_event_name", "session_id", "prompt_id", "transcript_path"),
    *("cwd", "agent_id", "agent_type"),
)
TOOL = ("tool_name", "tool_input", "tool_use_id")
# Above the longest `relevance.timeout_seconds`.
MODEL_TIMEOUT = 180

LAUNCH = 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/launch.sh" hook'
# For a script that is gone, dash exits with 2, which the host reads as a refusal of every call.
IS_THERE = '[ -f "${CLAUDE_PLUGIN_ROOT}/hooks/launch.sh" ]'
IS_GONE = "echo 'Flow was removed or updated, and is off. Restart Claude Code.' >&2; exit 1"
ENGINE_IS_UP = (
    '{ read -r pid <"${CLAUDE_PLUGIN_DATA}/engines/$CLAUDE_PID" && kill -0 "$pid"; } 2>/dev/null'
)


def engine(*fields: str) -> dict[str, Any]:
    template = {field: f"${{{field}}}" for field in (*COMMON, *fields)}
    return {"type": "mcp_tool", "server": "plugin:flow:engine", "tool": "hook", "input": template}


def backstop(event: str) -> dict[str, Any]:
    one_shot = f"{IS_THERE} && exec {LAUNCH} {event}; {IS_GONE}"
    return {"type": "command", "command": f"{ENGINE_IS_UP} || {{ {one_shot}; }}"}


def group(*hooks: dict[str, Any], matcher: str = "", timeout: int = 0) -> dict[str, Any]:
    timed = [hook | {"timeout": timeout} if timeout else hook for hook in hooks]
    return {"matcher": matcher, "hooks": timed} if matcher else {"hooks": timed}


def hooks() -> dict[str, Any]:
    start = {"type": "command", "command": f"{LAUNCH} SessionStart"}
    command = engine("command_name", "command_args", "prompt")
    stop = engine("stop_hook_active", "last_assistant_message")
    start["statusMessage"] = "Starting Flow (the first start installs its dependencies)"
    command["statusMessage"] = "Flow is checking which rules apply"
    return {
        "SessionStart": [group(start)],
        "UserPromptSubmit": [group(engine("prompt"), backstop("UserPromptSubmit"))],
        "UserPromptExpansion": [
            group(command, backstop("UserPromptExpansion"), matcher="^flow:", timeout=MODEL_TIMEOUT)
        ],
        "PreToolUse": [group(engine(*TOOL), backstop("PreToolUse"))],
        "PostToolBatch": [group(engine())],
        "Stop": [group(stop, backstop("Stop"), timeout=MODEL_TIMEOUT)],
        "SubagentStart": [group(engine(), backstop("SubagentStart"))],
        "SubagentStop": [
            group(engine("stop_hook_active"), backstop("SubagentStop"), matcher="flow-dev")
        ],
    }


if __name__ == "__main__":
    print(json.dumps({"hooks": hooks()}, indent=2))
