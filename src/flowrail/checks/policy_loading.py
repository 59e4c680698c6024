"""From `[guards]`, `[programs]` and guards.config.json to a policy."""

from dataclasses import fields
from typing import Any

from flowrail.checks import guards_json
from flowrail.checks.guards import GUARDS, PRESETS
from flowrail.checks.path_lists import PathList
from flowrail.checks.policy import Policy
from flowrail.config import Config
from flowrail.errors import FlowError, Problem
from flowrail.events import Action
from flowrail.globs import compile_pattern
from flowrail.project import Project
from flowrail.shell.table import Row, Table
from flowrail.text import did_you_mean

SETTINGS = [f.name for f in fields(Policy) if f.name not in ("actions", "table", "problems")]
_ACTIONS = {"off": None, "warn": Action.WARN, "ask": Action.ASK, "deny": Action.DENY}


def load_policy(project: Project, config: Config) -> Policy:
    values, actions, problems = guards_json.load(project)
    rows: dict[str, str] = {}
    for table, key, value, path, line in config.open_entries:
        try:
            if table == "programs":
                rows[key] = _row(key, value)
            elif (name := key.lower().replace("_", "-")) in GUARDS:
                actions[name] = _action(value)
            else:
                name = name.replace("-", "_")
                values[name], faults = _setting(name, value)
                problems += [Problem(path, line, f"`guards.{key}`: {fault}") for fault in faults]
        except FlowError as error:
            problems.append(Problem(path, line, f"`{table}.{key}`: {error}"))
    return Policy(**values, actions=actions, table=Table(rows), problems=tuple(problems))


def _action(value: object) -> Action | None:
    if not isinstance(value, str) or value.lower() not in _ACTIONS:
        raise FlowError('It must be "off", "warn", "ask" or "deny".')
    return _ACTIONS[value.lower()]


def _row(pattern: str, meaning: object) -> str:
    from flowrail.shell.handlers import HANDLERS

    if not isinstance(meaning, str) or not pattern.strip():
        raise FlowError('A row is text, such as "writes $@".')
    for verb, selectors in Row.parse(pattern, meaning).clauses:
        if verb in ("with", "first", "else") and selectors[0] not in HANDLERS:
            raise FlowError(f"`{selectors[0]}` is not a handler.")
    return meaning


def _setting(name: str, value: Any) -> tuple[object, list[str]]:
    """The value, less the items of a list that are faulty."""
    if name not in SETTINGS:
        raise FlowError(f"It is no guard or setting.{did_you_mean(name, [*SETTINGS, *GUARDS])}")
    default = getattr(Policy(), name)
    if isinstance(default, int | str):
        if type(value) is not type(default):
            raise FlowError(
                f"It must be {'text' if isinstance(default, str) else 'a whole number'}."
            )
        return value, []
    items = value if isinstance(value, list) else [value]
    if isinstance(value, str):
        from flowrail.rules.header import split_list

        items = split_list(value)
    if not all(isinstance(item, str) for item in items):
        raise FlowError("It must be a list of text.")
    faults = {item: _fault(name, item, default) for item in map(str.strip, items)}
    sound = tuple(item for item, fault in faults.items() if item and not fault)
    result = PathList(sound) if isinstance(default, PathList) else sound
    return result, [f"`{item}` is left out. {fault}" for item, fault in faults.items() if fault]


def _fault(name: str, item: str, default: object) -> str:
    if name == "presets" and item.lower() not in PRESETS:
        return f"The presets are {', '.join(PRESETS)}."
    try:
        if isinstance(default, PathList):
            compile_pattern(item)
    except FlowError as error:
        return str(error)
    return ""
