"""An MCP server on stdio, with one tool that only hooks call.

The official package takes over a second to import, and this needs four of its methods.
"""

import gc
import json
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, Protocol

from flowrail import __version__
from flowrail.engine.core import Engine
from flowrail.hosts import intake
from flowrail.hosts.claude_tools import Json, object_at
from flowrail.hosts.lull import Lull
from flowrail.shell.syntax import start_next_parser

PROTOCOL_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
PARSE_ERROR, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32601, -32602

_PROMPT_PATIENCE_SECONDS = 2


class Hooks(Protocol):
    """How one host's hooks reach the engine."""

    engine: Engine

    def on_connected(self, connection: ExitStack) -> None: ...

    def may_wait(self, arguments: Json) -> bool:
        """For a model, for GitHub, or for another event."""

    def answer(self, arguments: Json, is_cancelled: Callable[[], bool]) -> Json: ...


class Server:
    def __init__(self, hooks: Hooks) -> None:
        self._hooks = hooks
        self._lull = Lull(hooks.engine.settle)
        self._output = threading.Lock()
        self._cancellations: dict[object, threading.Event] = {}
        self._last_prompt: threading.Thread | None = None

    def serve(self) -> None:
        _on_signal(_unwind)
        is_connected = False
        with self._lull.working(), ExitStack() as connection:
            connection.callback(_on_signal, lambda *_: None)
            for line in intake.lines_in(sys.stdin.buffer):
                try:
                    message = _as_message(line)
                except (ValueError, TypeError):
                    self._fail(None, PARSE_ERROR, "Not a JSON object")
                    continue
                # On a first start the launcher makes the handshake, and a call comes first.
                if not is_connected and message.get("method") in ("tools/list", "tools/call"):
                    self._hooks.on_connected(connection)
                    is_connected = True
                self._dispatch(message)

    def _dispatch(self, message: Json) -> None:
        request, params = message.get("id"), message.get("params") or {}
        match message.get("method"):
            case "notifications/cancelled":
                with suppress(KeyError):
                    self._cancellations[params["requestId"]].set()
            case method if request is None or method is None:
                pass
            case "tools/call" if params.get("name") == "hook":
                self._start_hook(
                    request, object_at(params, "_meta") | object_at(params, "arguments")
                )
            case "tools/call":
                self._fail(request, INVALID_PARAMS, "Unknown tool")
            case "initialize":
                wanted = params.get("protocolVersion")
                result: Json = {
                    "protocolVersion": wanted
                    if wanted in PROTOCOL_VERSIONS
                    else PROTOCOL_VERSIONS[0],
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": "flow", "version": __version__},
                }
                self._send(request, result=result)
            case "tools/list":
                self._send(request, result={"tools": []})  # Unlisted, it costs the model nothing.
                self._hooks.engine.warm_up()
                gc.freeze()  # Looking through a thousand rules for garbage would stall a call.
            case "ping":
                self._send(request, result={})
            case _:
                self._fail(request, METHOD_NOT_FOUND, "Method not found")

    def _start_hook(self, request: Any, arguments: Json) -> None:
        if not self._hooks.may_wait(arguments):
            self._run_hook(request, arguments)
            start_next_parser()
            return
        # Background agents must not wait with it.
        self._cancellations[request] = threading.Event()
        thread = threading.Thread(target=self._run_hook, args=(request, arguments))
        if arguments.get("hook_event_name") == "UserPromptSubmit":
            # The client does not wait for a prompt that another hook blocks, yet order matters.
            if self._last_prompt:
                self._last_prompt.join(_PROMPT_PATIENCE_SECONDS)
            self._last_prompt = thread
        thread.start()

    def _run_hook(self, request: Any, arguments: Json) -> None:
        cancellation = self._cancellations.get(request)
        try:
            reply = self._hooks.answer(
                arguments, lambda: bool(cancellation and cancellation.is_set())
            )
            text, is_error = json.dumps(reply), False
        except Exception as error:
            text, is_error = f"Flow could not read this event: {error}", True
        self._cancellations.pop(request, None)
        self._send(
            request, result={"content": [{"type": "text", "text": text}], "isError": is_error}
        )
        self._lull.note_event()

    def _fail(self, request: Any, code: int, message: str) -> None:
        self._send(request, error={"code": code, "message": message})

    def _send(self, request: Any, **outcome: Json) -> None:
        line = json.dumps({"jsonrpc": "2.0", "id": request, **outcome}) + "\n"
        with self._output:
            sys.stdout.buffer.write(line.encode())
            sys.stdout.buffer.flush()


def _unwind(*_: object) -> None:
    """Claude Code sends another after 0.1 s, which must not cut the journal's last entries off."""
    _on_signal(lambda *_: None)
    sys.exit()


def _on_signal(handler: Callable[..., None]) -> None:
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, handler)


def _as_message(line: bytes) -> Json:
    message = dict(intake.parsed(line))
    if message.get("tool_input") != intake.UNREAD:
        return message
    return message | {"params": {"name": message.get("name"), "arguments": message}}
