"""The resident engine, which a host starts as an MCP server and calls from its hooks."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from flowrail import environment_secrets
from flowrail.engine.core import Engine
from flowrail.hosts import claude_code, codex, intake, liveness
from flowrail.hosts.claude_tools import DELEGATES, Json, text_at
from flowrail.hosts.hook_server import Server
from flowrail.hosts.turnstile import Turnstile


class ClaudeHooks:
    def __init__(self) -> None:
        self.engine = Engine(claude_code.project_start(), resident=True)
        self._client_pid = os.getppid()
        self._turnstile = Turnstile()

    def on_connected(self, connection: ExitStack) -> None:
        connection.enter_context(liveness.announced(liveness.claude_marker(self._client_pid)))

    def may_wait(self, arguments: Json) -> bool:
        name = arguments.get("hook_event_name")
        if name in ("UserPromptSubmit", "Stop"):
            return self.engine.waits_between_turns(Path(text_at(arguments, "cwd")))
        return name == "UserPromptExpansion" or arguments.get("tool_name") in DELEGATES

    def answer(self, arguments: Json, is_cancelled: Callable[[], bool]) -> Json:
        """The host fills in hooks.json's template with strings, so an object arrives as JSON."""
        if text := text_at(arguments, "tool_input"):
            try:
                arguments["tool_input"] = json.loads(text)
            except RecursionError:
                arguments["tool_input"] = intake.UNREAD
        answer = partial(claude_code.answer, self.engine, arguments, self._client_pid, is_cancelled)
        if arguments.get("tool_name") in DELEGATES:
            return self._turnstile.admit(answer)
        reply = answer()
        if arguments.get("hook_event_name") == "SubagentStart":
            self._turnstile.note_start()
        return reply


class CodexHooks:
    """Codex starts a server for each agent's thread, and names the thread in every call."""

    def __init__(self) -> None:
        self._start = Path.cwd()
        self.engine = Engine(self._start, resident=True)
        self._threads: dict[str, Json] = {}

    def on_connected(self, connection: ExitStack) -> None:
        self._connection = connection

    def may_wait(self, arguments: Json) -> bool:
        return False

    def answer(self, arguments: Json, is_cancelled: Callable[[], bool]) -> Json:
        if sys.platform == "win32" and arguments.get("hook_event_name") == "PreToolUse":
            return {}  # With no `sh` to test for an engine, the backstop takes every call.
        thread = text_at(arguments, "threadId")
        if thread not in self._threads:
            self._threads[thread] = self._join(thread, text_at(arguments, "session_id"))
            self._connection.enter_context(liveness.announced(liveness.codex_marker(thread)))
        fields = claude_code.hook_input(arguments | self._threads[thread])
        return codex.answer(self.engine, fields, self._start)

    def _join(self, thread: str, session_id: str) -> Json:
        """The fields that a template cannot ask for, since the main agent's hooks lack them."""
        lineage = []
        with suppress(OSError):  # The event itself meets the fault, and reports it.
            records = self.engine.workspace(self._start).records(session_id)
            environment_secrets.learn(records.session.secret_traces)
            lineage = records.agent(thread).lineage
        if thread in ("", session_id):
            return {}
        return {"agent_id": thread, "agent_type": lineage[-1][0] if lineage else ""}


def main() -> None:
    Server(ClaudeHooks()).serve()


def main_for_codex() -> None:
    codex.keep_conversation_private()
    Server(CodexHooks()).serve()
