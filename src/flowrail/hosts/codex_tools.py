"""Codex's tools. It gives its shell and those of MCP servers the names that Claude Code does."""

from dataclasses import replace

from flowrail.checks.patching import PROGRAM
from flowrail.events import Brief, ToolCall
from flowrail.hosts import claude_tools
from flowrail.hosts.claude_tools import Json, text_at, usable


def tool_call(call_id: str, tool: str, arguments: Json) -> ToolCall:
    call = claude_tools.tool_call(call_id, tool, arguments)
    if tool == PROGRAM:
        patch = usable(text_at(arguments, "command"))
        return replace(call, patch=patch, aliases=("Edit", "Write"))
    if tool == "view_image":
        return replace(call, reads=(usable(text_at(arguments, "path")),))
    # Some models have it in a namespace, whose name runs straight into the tool's.
    if tool.endswith("spawn_agent") and not tool.startswith("mcp__"):
        brief = Brief(text_at(arguments, "agent_type") or "default", call.text)
        return replace(call, brief=brief, aliases=("Agent",))
    return call
