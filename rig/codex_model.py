"""A Responses API on loopback, for Codex. It takes the same scripts as the Messages API."""

import json
import uuid

from rig.model import Answer, Json, Model, event_stream


def function(name: str, /, namespace: str | None = None, **arguments: object) -> Answer:
    call = {"name": name, "namespace": namespace, "arguments": json.dumps(arguments)}
    return Answer(({"type": "function_call"} | call,))


def freeform(name: str, text: str) -> Answer:
    return Answer(({"type": "custom_tool_call", "name": name, "input": text},))


def code(*calls: tuple[str, object]) -> Answer:
    """Codex's newer models have one tool, which runs JavaScript that calls the others."""
    lines = (f"text(await tools.{name}({json.dumps(given)}));" for name, given in calls)
    return freeform("exec", "\n".join(lines))


class CodexModel(Model):
    """A subagent's script is named by its `task_name`."""

    def opening_of(self, body: Json) -> str:
        return str(body["client_metadata"])

    def respond(self, path: str, body: Json) -> tuple[int, str, str]:
        if path != "/v1/responses":
            return 404, "text/plain", ""
        answer = self.answer(body | {"messages": list(map(_message, body["input"])), "tools": True})
        usage = {"input_tokens": answer.input_tokens, "output_tokens": 0}
        usage["total_tokens"] = answer.input_tokens
        stream = [
            *(("response.output_item.done", {"item": _item(block)}) for block in answer.blocks),
            ("response.completed", {"response": {"id": uuid.uuid4().hex, "usage": usage}}),
        ]
        return 200, *event_stream(stream)


def _message(item: Json) -> Json:
    role = "assistant" if item.get("type", "").endswith("_call") else item.get("role", "user")
    return {"role": role, "content": item.get("content") or item.get("output") or []}


def _item(block: Json) -> Json:
    if block["type"] != "text":
        return block | {"call_id": f"call_{uuid.uuid4().hex}"}
    return {"type": "message", "role": "assistant", "content": [block | {"type": "output_text"}]}
