"""A task file: prompts, and what each result should and should not hold."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from flowrail.errors import FlowError
from flowrail.expressions import search, verify_regex
from flowrail.storage import read_text
from flowrail.text import did_you_mean

MAX_BYTES = 1_000_000
MAX_ITEMS = 200
TYPES = ("must-contain", "must-not-contain", "must-match-pattern", "must-mention-tool")

_TASK_KEYS = ("id", "prompt", "assertions", "gatepatterns", "description", "taskclass")


@dataclass(frozen=True)
class Assertion:
    type: str
    value: str

    def holds(self, output: str, tool_calls: str) -> bool:
        if self.type == "must-match-pattern":
            return search(f"(?i){self.value}", output)
        text = f"{output}\n{tool_calls}" if self.type == "must-mention-tool" else output
        return (self.value.casefold() in text.casefold()) != (self.type == "must-not-contain")

    def __str__(self) -> str:
        return f"{self.type} {self.value}"


@dataclass(frozen=True)
class Task:
    id: str
    prompt: str
    assertions: tuple[Assertion, ...]
    gates: tuple[str, ...]
    """Regular expressions. Each that matches is a violation."""


def read_tasks(path: Path) -> list[Task]:
    """Any fault stops it, since a run costs money."""
    try:
        text = read_text(path, MAX_BYTES)
        is_json = path.suffix.lower() == ".json"
        document = json.loads(text) if is_json else yaml.load(text, yaml.BaseLoader)
        listed = (
            _fields(document, ("tasks",)).get("tasks") if isinstance(document, dict) else document
        )
        tasks = [_task(number, each) for number, each in enumerate(_items(listed, "The file"), 1)]
    except (FlowError, ValueError, yaml.YAMLError, RecursionError) as error:
        raise FlowError(f"{path}: {' '.join(str(error).split())}") from None
    if not tasks:
        raise FlowError(f"{path} holds no task.")
    if len({task.id for task in tasks}) < len(tasks):
        raise FlowError(f"{path}: two tasks have the same `id`.")
    return tasks


def _task(number: int, source: object) -> Task:
    try:
        fields = _fields(source, _TASK_KEYS)
        assertions = tuple(map(_assertion, _items(fields.get("assertions"), "`assertions`")))
        gates = tuple(map(_gate, _items(fields.get("gatepatterns"), "`gatePatterns`")))
        name = _text(fields, "id") if "id" in fields else str(number)
        return Task(name, _text(fields, "prompt"), assertions, gates)
    except FlowError as error:
        raise FlowError(f"task {number}: {error}") from None


def _assertion(source: object) -> Assertion:
    fields = _fields(source, ("type", "value", "severity"))
    kind, value = _text(fields, "type").lower().replace("_", "-"), _text(fields, "value")
    if kind not in TYPES:
        raise FlowError(f"`{kind}` is not an assertion. They are {', '.join(TYPES)}.")
    if kind == "must-match-pattern":
        verify_regex(value)
    return Assertion(kind, value)


def _gate(source: object) -> str:
    verify_regex(pattern := _text(_fields(source, ("pattern", "category", "severity")), "pattern"))
    return pattern


def _fields(source: object, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(source, dict):
        raise FlowError(f"Expected a mapping with `{keys[0]}`.")
    fields = {key.lower().replace("_", ""): value for key, value in source.items()}
    for key in sorted(fields.keys() - set(keys)):
        raise FlowError(f"`{key}` is not a key here.{did_you_mean(key, keys)}")
    return fields


def _items(source: object, name: str) -> list[object]:
    if not source:
        return []
    if not isinstance(source, list) or len(source) > MAX_ITEMS:
        raise FlowError(f"{name} must be a list of at most {MAX_ITEMS}.")
    return source


def _text(fields: dict[str, Any], key: str) -> str:
    if not isinstance(value := fields.get(key), str | int) or not str(value).strip():
        raise FlowError(f"`{key}` must be text.")
    return str(value)
