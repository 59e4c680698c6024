"""Settings: the defaults, then the team's file, then the personal one, then the environment."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from flowrail.conflicts import UNRESOLVED, conflict_line, sides_of
from flowrail.errors import FlowError, Problem
from flowrail.project import Project
from flowrail.storage import read_text
from flowrail.text import did_you_mean

CONFIG_FILES = ("config.toml", "config.local.toml")
MAX_BYTES = 100_000
MAX_BROKEN_LINES = 50
MAX_LIST_LINES = 50


class OpenEntry(NamedTuple):
    """One of `[guards]` or `[programs]`, whose keys the checks know."""

    table: str
    key: str
    value: Any
    path: str
    line: int


@dataclass(frozen=True)
class Config:
    """Each field is a table's name and a key, joined."""

    rules_before_write: bool = True
    rules_reminders: bool = True
    rules_turn_budget: float = 30_000
    sources_cursor: bool = True
    sources_copilot: bool = True
    sources_packages: bool = True
    sources_local: bool = True
    sources_user: bool = True
    sources_notes: bool = True
    relevance_local: bool = True
    relevance_enabled: bool = True
    relevance_backend: str = "claude"
    relevance_model: str = "haiku"
    relevance_checkpoint_model: str = "sonnet"
    relevance_interval_seconds: float = 30
    relevance_timeout_seconds: float = 30
    relevance_max_runs: float = 40
    workflow_claim_hours: float = 8
    tasks_store: str = "files"
    tasks_label: str = "flow-task"
    journal_enabled: bool = True
    journal_megabytes: float = 32
    trust_ask_below: float = 0.3
    gate_enabled: bool = False
    gate_scope: str = ""
    gate_timeout_seconds: float = 10
    delegation_mode: str = "judgment"
    delegation_research_model: str = "haiku"
    delegation_implement_model: str = "inherit"
    delegation_review_model: str = "inherit"
    delegation_max_depth: float = 3
    delegation_max_agents: float = 20
    open_entries: tuple[OpenEntry, ...] = ()
    problems: tuple[Problem, ...] = ()


class Kind(NamedTuple):
    expected: str
    accepts: Callable[[Any], object]


def _number(low: int, high: int) -> Kind:
    return Kind(
        f"a number from {low} to {high}",
        lambda value: type(value) in (int, float) and low <= value <= high,
    )


def _one_of(*words: str) -> Kind:
    return Kind(" or ".join(f'"{word}"' for word in words), lambda value: value in words)


_SWITCH = Kind("true or false", lambda value: isinstance(value, bool))
_BACKEND = _one_of("claude", "api")
_AGENT_MODEL = _one_of("inherit", "haiku", "sonnet", "opus", "fable")
MODEL = Kind(
    'a model name, such as "haiku"',
    lambda value: isinstance(value, str) and re.fullmatch(r"\w[\w.:/@\[\]-]{0,200}", value),
)

# No setting names a program, an address or a key: a cloned repository must not choose those.
SETTINGS = {
    "rules.before_write": _SWITCH,
    "rules.reminders": _SWITCH,
    "rules.turn_budget": _number(5_000, 1_000_000),
    "sources.cursor": _SWITCH,
    "sources.copilot": _SWITCH,
    "sources.packages": _SWITCH,
    "sources.local": _SWITCH,
    "sources.user": _SWITCH,
    "sources.notes": _SWITCH,
    "relevance.local": _SWITCH,
    "relevance.enabled": _SWITCH,
    "relevance.backend": _BACKEND,
    "relevance.model": MODEL,
    "relevance.checkpoint_model": MODEL,
    "relevance.interval_seconds": _number(1, 3600),
    "relevance.timeout_seconds": _number(1, 120),
    "relevance.max_runs": _number(0, 500),
    "workflow.claim_hours": _number(0, 8760),
    "tasks.store": _one_of("files", "github"),
    "tasks.label": Kind(
        "a label's name, with no comma",
        lambda value: isinstance(value, str) and re.fullmatch(r"\w[^,\n]{0,49}", value),
    ),
    "journal.enabled": _SWITCH,
    "journal.megabytes": _number(1, 1000),
    "trust.ask_below": _number(0, 1),
    "gate.enabled": _SWITCH,
    "gate.scope": Kind("text", lambda value: isinstance(value, str)),
    "gate.timeout_seconds": _number(1, 25),
    "delegation.mode": _one_of("judgment", "orchestrator"),
    "delegation.research_model": _AGENT_MODEL,
    "delegation.implement_model": _AGENT_MODEL,
    "delegation.review_model": _AGENT_MODEL,
    "delegation.max_depth": _number(1, 100),
    "delegation.max_agents": _number(1, 10_000),
}

_NO_MODEL_CALLS: dict[str, Any] = {"relevance_enabled": False}


def load_config(project: Project) -> Config:
    values: dict[str, Any] = {}
    problems: list[Problem] = []
    entries: list[OpenEntry] = []
    for name in CONFIG_FILES:
        path, label = project.flow / name, f".flow/{name}"
        if not os.path.exists(path):
            continue
        try:
            found, faults = _parse(read_text(project.confine(path), MAX_BYTES), label)
        except (FlowError, OSError) as error:
            message = (
                f"{error} Model calls are off, and its guard settings unused, until it can be read."
            )
            found, faults = _NO_MODEL_CALLS, [Problem(label, 1, message)]
        entries += found.get("open_entries", ())
        values |= found
        problems += faults
    choice = os.environ.get("FLOW_RELEVANCE", "").strip().lower()
    if choice in ("off", "0", "false", "no"):
        values |= _NO_MODEL_CALLS
    elif _BACKEND.accepts(choice):
        values["relevance_backend"] = choice
    values["open_entries"] = tuple(entries)
    return Config(**values, problems=tuple(problems))


def _parse(text: str, label: str) -> tuple[dict[str, Any], list[Problem]]:
    lines = text.split("\n")
    # One marker alone is only a line that is not TOML.
    conflict = conflict_line(text) if "\n>>>>>>>" in text else None
    document, faults = _read_agreed(lines, conflict) if conflict else _read_sound_lines(lines)
    values: dict[str, Any] = {"open_entries": []}
    for table, key, value in _entries(document):
        name = f"{table}.{key}".lower().strip(".")
        kind = SETTINGS.get(name)
        if table in ("guards", "programs") and key:
            values["open_entries"].append(
                OpenEntry(table, key, value, label, _line_of(name, lines))
            )
        elif kind and kind.accepts(value):
            values[name.replace(".", "_")] = value
        elif kind and isinstance(value, str) and kind.accepts(value.lower()):
            values[name.replace(".", "_")] = value.lower()
        elif kind:
            faults[_line_of(name, lines)] = f"`{name}` must be {kind.expected}."
        else:
            hint = did_you_mean(name, SETTINGS)
            faults[_line_of(name, lines)] = f"`{name}` is not a setting.{hint}"
    for line in faults:
        # Someone who mistypes the off switch still meant to send nothing.
        suspect = _disputed(lines) if line == conflict else lines[line - 1]
        if re.search(r"\b(enabled?|relevance)\s*[=:]", suspect, re.IGNORECASE):
            values |= _NO_MODEL_CALLS
            faults[line] += " Model calls are off until this is mended."
    return values, [Problem(label, line, message) for line, message in sorted(faults.items())]


def _read_agreed(lines: list[str], conflict: int) -> tuple[dict[str, Any], dict[int, str]]:
    """Neither side of a merge conflict is chosen over the other."""
    (ours, our_faults), (theirs, their_faults) = map(_read_sound_lines, sides_of(lines))
    message = f"{UNRESOLVED} Until it is, only what both sides agree on applies."
    return _shared(ours, theirs), our_faults | their_faults | {conflict: message}


def _disputed(lines: list[str]) -> str:
    pairs = zip(*sides_of(lines), strict=True)
    return "\n".join(ours or theirs for ours, theirs in pairs if ours != theirs)


def _shared(ours: Any, theirs: Any) -> Any:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        both = {key: _shared(value, theirs.get(key)) for key, value in ours.items()}
        return {key: value for key, value in both.items() if value is not None}
    if isinstance(ours, list) and isinstance(theirs, list):
        return [item for item in ours if item in theirs] or (ours if ours == theirs else None)
    return ours if ours == theirs else None


def _read_sound_lines(original: list[str]) -> tuple[dict[str, Any], dict[int, str]]:
    """Leave out each line that is not TOML, so that the other settings keep working."""
    lines = list(original)
    faults: dict[int, str] = {}
    while len(faults) <= MAX_BROKEN_LINES:
        try:
            return tomllib.loads("\n".join(lines) + "\n"), faults
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            cause, _, position = str(error).partition(" (at ")
            reported = re.match(r"line (\d+)", position)
            line = _faulty_line(lines, int(reported[1]) if reported else len(lines))
            if line in faults:
                raise FlowError(f"This is not TOML: {error}.") from None
            faults[line], lines[line - 1] = f"This line is not TOML: {cause}.", ""
    raise FlowError(f"More than {MAX_BROKEN_LINES} lines are not TOML.")


def _faulty_line(lines: list[str], reported: int) -> int:
    """A list that is never closed is reported at the next setting, or at the end."""
    reported = min(reported, len(lines))
    if not re.match(r"\s*(\[[\w.]+\]|[\w\"'-][^=]*=|$)", lines[reported - 1]) and lines[reported:]:
        return reported
    for line in range(reported, max(reported - MAX_LIST_LINES, 0), -1):
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            tomllib.loads("\n".join(lines[: line - 1]))
            return line
    return reported


def _entries(document: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    for table, content in document.items():
        if isinstance(content, dict):
            yield from ((table.lower(), key, value) for key, value in content.items())
        else:
            yield table, "", content


def _line_of(name: str, lines: list[str]) -> int:
    """tomllib keeps no positions: take the first mention of the key after that of its table."""
    at = 0
    for word in name.split(".", 1):
        mention = re.compile(rf"[^#]*(?<![\w-]){re.escape(word)}(?![\w-])", re.IGNORECASE)
        at = next((n for n in range(at, len(lines)) if mention.match(lines[n])), at)
    return at + 1
