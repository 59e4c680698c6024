"""A Messages API on loopback that answers from a script and keeps what it was sent."""

from __future__ import annotations

import json
import threading
import time
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

Json = dict[str, Any]

MAIN, SIDE = "main", "side"


@dataclass(frozen=True)
class Answer:
    blocks: tuple[Json, ...] = ()
    stop_reason: str = "end_turn"
    status: int = 200
    delay: float = 0
    input_tokens: int = 10

    def __and__(self, other: Answer) -> Answer:
        """Both at once, as parallel tool calls."""
        return Answer(self.blocks + other.blocks, "tool_use")


def text(words: str, **options: Any) -> Answer:
    return Answer(({"type": "text", "text": words},), **options)


def tool(name: str, /, **arguments: Any) -> Answer:
    return Answer(({"type": "tool_use", "name": name, "input": arguments},), "tool_use")


@dataclass(frozen=True)
class Received:
    body: Json
    at: float = field(default_factory=time.perf_counter)

    @property
    def text(self) -> str:
        """The whole conversation, as the model reads it."""
        return "\n".join(_texts(self.body["messages"]))

    @property
    def news(self) -> str:
        """What has been added since the model last spoke."""
        roles = [message["role"] for message in self.body["messages"]]
        start = max((n + 1 for n, role in enumerate(roles) if role == "assistant"), default=0)
        return "\n".join(_texts(self.body["messages"][start:]))


def _texts(content: Any) -> Iterator[str]:
    for part in [content] if isinstance(content, str) else content:
        if isinstance(part, str):
            yield part
        else:
            yield from _texts(part.get("content") or part.get("text") or [])


class Model:
    """Each conversation has its own script. A subagent's is named by a word in its brief."""

    def __init__(self) -> None:
        self._scripts: dict[str, deque[Answer]] = {}
        self._received: dict[str, list[Received]] = {}
        self.side_answer = text('{"rules": []}')
        """For a request with no tools, such as a relevance pass, once its script has run out."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def will(self, *answers: Answer, to: str = MAIN) -> None:
        self._scripts.setdefault(to, deque()).extend(answers)

    def received(self, conversation: str = MAIN) -> list[Received]:
        return self._received.setdefault(conversation, [])

    @property
    def last(self) -> Received:
        return self.received()[-1]

    def opening_of(self, body: Json) -> str:
        return "\n".join(_texts(body["messages"][:1]))

    def respond(self, path: str, body: Json) -> tuple[int, str, str]:
        """The status, the content's type and the content."""
        answer = self.answer(body) if path == "/v1/messages" else Answer(status=404)
        time.sleep(answer.delay)
        return answer.status, *_encode(answer, body)

    def answer(self, body: Json) -> Answer:
        opening = self.opening_of(body)
        briefed = (name for name in self._scripts if name not in (MAIN, SIDE) and name in opening)
        conversation = next(briefed, MAIN) if body.get("tools") else SIDE
        self.received(conversation).append(Received(body))
        if script := self._scripts.get(conversation):
            return script.popleft()
        return self.side_answer if conversation == SIDE else text("Done.")


def _handler_for(model: Model) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            status, kind, content = model.respond(self.path.partition("?")[0], body)
            with suppress(ConnectionError):  # The caller may have given up.
                self.send_response(status)
                self.send_header("content-type", kind)
                self.end_headers()
                self.wfile.write(content.encode())

        def log_message(self, *_: object) -> None:
            pass

    return Handler


def _encode(answer: Answer, request: Json) -> tuple[str, str]:
    if answer.status != 200:
        kind = {429: "rate_limit_error", 529: "overloaded_error"}.get(answer.status, "api_error")
        error = {"type": "error", "error": {"type": kind, "message": "Scripted failure"}}
        return "application/json", json.dumps(error)
    blocks = [
        block | {"id": f"toolu_{uuid.uuid4().hex}"} if block["type"] == "tool_use" else block
        for block in answer.blocks
    ]
    message = {
        "type": "message",
        "id": f"msg_{uuid.uuid4().hex}",
        "role": "assistant",
        "model": request["model"],
        "usage": {"input_tokens": answer.input_tokens, "output_tokens": 1},
    }
    ending = {"stop_reason": answer.stop_reason, "stop_sequence": None}
    if not request.get("stream"):
        return "application/json", json.dumps(message | ending | {"content": blocks})
    stream = [
        ("message_start", {"message": message | {"content": []}}),
        *(event for index, block in enumerate(blocks) for event in _stream_block(index, block)),
        ("message_delta", {"delta": ending, "usage": {"output_tokens": 1}}),
        ("message_stop", {}),
    ]
    return event_stream(stream)


def event_stream(stream: list[tuple[str, Json]]) -> tuple[str, str]:
    lines = (
        f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n" for name, data in stream
    )
    return "text/event-stream", "".join(lines)


def _stream_block(index: int, block: Json) -> list[tuple[str, Json]]:
    if block["type"] == "tool_use":
        empty = block | {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    else:
        empty, delta = block | {"text": ""}, block | {"type": "text_delta"}
    return [
        ("content_block_start", {"index": index, "content_block": empty}),
        ("content_block_delta", {"index": index, "delta": delta}),
        ("content_block_stop", {"index": index}),
    ]
