"""Hard and soft constraints: a comparison on one field of a step."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from flowrail.checks.case import Case
from flowrail.contracts.clause import Clause
from flowrail.contracts.fields import Fields
from flowrail.contracts.steps import Memory, Step
from flowrail.credentials import find_credentials
from flowrail.errors import FlowError
from flowrail.events import Action
from flowrail.expressions import search, verify_regex
from flowrail.redaction import excerpt
from flowrail.shell.effects import CHANGING, Kind
from flowrail.text import did_you_mean

Value = str | float | bool
Values = Sequence[Value]


def _paths(case: Case, *kinds: Kind) -> Values:
    return [case.terrain.label(effect.path) for effect in case.effects(*kinds)]


def _commands(case: Case) -> Values:
    return [" ".join(command.words) for command in case.analysis.commands if not command.scripted]


# A field may have several values, or none. A constraint holds if it does for each.
_OF_A_CALL: dict[str, Callable[[Case], Values]] = {
    "tool.name": lambda case: [case.call.name],
    "tool.input": lambda case: [case.call.text],
    "tool.command": _commands,
    "tool.reads": lambda case: _paths(case, Kind.READS),
    "tool.writes": lambda case: _paths(case, *CHANGING),
    "tool.content": lambda case: [rewrite.after for rewrite in case.rewrites],
    "tool.lines": lambda case: [len(rewrite.after.splitlines()) for rewrite in case.rewrites],
}
_BEFORE_A_CALL: dict[str, Callable[[Step, Memory], Value]] = {
    "agent.type": lambda step, _: step.agent.type or "main",
    "session.phase": lambda step, _: step.phase,
    "session.tool_calls": lambda _, memory: memory.calls + 1,
    "turn.tool_calls": lambda _, memory: memory.turn_calls + 1,
    "context.tokens": lambda step, _: step.context_tokens,
}
_AFTER_A_TURN: dict[str, Callable[[Step, Memory], Value]] = {
    "output.text": lambda step, _: step.answer,
    "output.length": lambda step, _: len(step.answer),
    "output.secret_detected": lambda step, _: bool(find_credentials(step.answer)),
    "session.drift": lambda _, memory: round(memory.drift, 3),
    "latency_ms": lambda step, memory: round((step.now - (memory.turn_started or step.now)) * 1000),
}
FIELDS = (*_OF_A_CALL, *_BEFORE_A_CALL, *_AFTER_A_TURN)

_ORDERINGS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def _is(value: Value, wanted: str) -> bool:
    if isinstance(value, bool):
        return value == (wanted.lower() in ("true", "yes", "on"))
    if isinstance(value, str):
        return value == wanted
    with suppress(ValueError):
        return value == float(wanted)
    return False


def _is_between(value: Value, wanted: list[str]) -> bool:
    return _is_ordered("gte", value, wanted[:1]) and _is_ordered("lte", value, wanted[-1:])


def _is_ordered(comparison: str, value: Value, wanted: list[str]) -> bool:
    return not isinstance(value, str) and _ORDERINGS[comparison](value, float(wanted[0]))


_COMPARISONS: dict[str, Callable[[Value, list[str]], bool]] = {
    "equals": lambda value, wanted: _is(value, wanted[0]),
    "not_equals": lambda value, wanted: not _is(value, wanted[0]),
    "in": lambda value, wanted: any(_is(value, each) for each in wanted),
    "not_in": lambda value, wanted: not any(_is(value, each) for each in wanted),
    "contains": lambda value, wanted: all(each in str(value) for each in wanted),
    "not_contains": lambda value, wanted: not any(each in str(value) for each in wanted),
    "matches": lambda value, wanted: all(search(each, str(value)) for each in wanted),
    **{name: partial(_is_ordered, name) for name in _ORDERINGS},
    "between": _is_between,
    "exists": lambda value, wanted: _is(value != "", wanted[0]),
}


class Constraint(Clause):
    def __init__(self, fields: Fields, is_hard: bool, action: Action | None) -> None:
        self.name, self.action, self._is_hard = fields.required("name"), action, is_hard
        self.description, self.recovery = fields.text("description"), ""
        fields.expects("category")
        if not is_hard:
            self.recovery = fields.text("recovery")
            self.recovery_window = int(fields.number("recovery_window", 3, 1, 1_000))
        check = fields.section("check")
        check.expects("field", "expr", *_COMPARISONS)
        if check.has("expr"):
            raise FlowError("Flow does not evaluate `expr`. Use a comparison, such as `lte`.")
        self._field = check.required("field").lower()
        if self._field not in FIELDS:
            hint = did_you_mean(self._field, FIELDS)
            raise FlowError(f"Flow has no value for the field `{self._field}`.{hint}")
        self.needs_transcript = self._field == "context.tokens"
        self.needs_whole_input = self._field == "tool.input"
        self._wanted = {key: texts for key in _COMPARISONS if (texts := check.texts(key))}
        if not self._wanted:
            raise FlowError(f"Its `check` needs one of {', '.join(_COMPARISONS)}.")
        for key, texts in self._wanted.items():
            _verify(key, texts)

    @property
    def is_hard(self) -> bool:
        return self._is_hard

    def breach(self, step: Step, memory: Memory) -> str | None:
        if (values := self._values(step, memory)) is None:
            return None
        if not values and "exists" not in self._wanted:
            return None
        for value in values or [""]:
            if not all(_COMPARISONS[key](value, wanted) for key, wanted in self._wanted.items()):
                found = f"`{self._field}` is `{excerpt(str(value), 80)}`, against `{self._terms}`."
                return " ".join(filter(None, [found, self.description, self.recovery]))
        return ""

    def _values(self, step: Step, memory: Memory) -> Values | None:
        if step.case and self._field in _OF_A_CALL:
            return _OF_A_CALL[self._field](step.case)
        read = (_BEFORE_A_CALL if step.case else _AFTER_A_TURN).get(self._field)
        return [read(step, memory)] if read else None

    @property
    def _terms(self) -> str:
        return "; ".join(f"{key}: {', '.join(texts)}" for key, texts in self._wanted.items())

    def __str__(self) -> str:
        window = f", back within {self.recovery_window}" * (not self.is_hard)
        return f"{self._field} {self._terms}{window}"


def _verify(key: str, texts: list[str]) -> None:
    if key == "between" and len(texts) != 2:
        raise FlowError("`between` takes two numbers.")
    if len(texts) > 1 and key in ("equals", "not_equals", "exists", *_ORDERINGS):
        raise FlowError(f"`{key}` takes one value.")
    for text in texts:
        if key == "matches":
            verify_regex(text)
        elif key in ("between", *_ORDERINGS):
            try:
                float(text)
            except ValueError:
                raise FlowError(f"`{key}` takes a number, and not `{text[:40]}`.") from None
