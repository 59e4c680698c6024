"""The agent cannot write Flow's state or type its gates, and asks to change its settings."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from flowrail.checks import codex_settings, guards_json
from flowrail.checks.case import Case, quoted
from flowrail.checks.terrain import Terrain
from flowrail.checks.wildcards import is_wild, is_within, reaches, spellings_of
from flowrail.events import Action, Verdict
from flowrail.paths import resolved
from flowrail.shell.effects import CHANGING, UNKNOWN, Effect, Kind, is_known
from flowrail.workflow.transitions import TRANSITIONS

_SESSIONS_FILE = re.compile(r"[/\\]\.flow[/\\]sessions\.json", re.IGNORECASE)
_GATES = "|".join(sorted({name for moves in TRANSITIONS.values() for name in moves}))
_GATE = re.compile(rf"(?m)^[ \t]*(?:/loop +(?:\S+ +)?)?/(flow:)?({_GATES})(?![\w/:-])")
_OWN_SETTINGS = re.compile(r"(?i)/\.flow/(config(\.local)?\.toml|contract\.ya?ml|gates\.sh)$")
_HOST_SETTINGS = re.compile(r"(?i)/(\.claude/settings(\.local)?|managed-settings)\.json$")
_RULE_FILE = re.compile(
    r"(?i)/(flowrail/rules/(always|dynamic)/|\.flow/rules(\.local)?/|\.cursor/rules/|\.cursorrules$|\.github/instructions/)"
)
_SWITCHES_OFF = re.compile(
    r'"(disableAllHooks|allowManagedHooksOnly)"\s*:\s*true|"flow@[^"]*"\s*:\s*false'
    r'|"(FLOW_PYTHON|GUARDS_CONFIG_PATH|AGENTASSERT_CONTRACT|XDG_STATE_HOME'
    r'|CLAUDE_CODE_SAFE_MODE)"\s*:\s*"[^"]*"'
)
_KEPT = (
    *(".flow/config*.toml", ".flow/contract.y*ml", ".flow/rules*/**/*.md"),
    *(".claude/settings*.json", ".codex/hooks.json", guards_json.FILE),
)
_SWITCHES_ON = re.compile(r'"flow@[^"]*"\s*:\s*true')


def check_flow_state(case: Case) -> Verdict | None:
    effects = case.effects(Kind.FORGES_EVENTS, Kind.UNKNOWN, *CHANGING)
    if not any(_reaches_state(case, effect) for effect in effects):
        return None
    reason = (
        "Flow's state changes only through the commands that the user types. "
        "Read it with `flowrail status`, and claim items with `flowrail focus`."
    )
    return Verdict("flow-state", Action.DENY, reason)


def _reaches_state(case: Case, effect: Effect) -> bool:
    if effect.kind is Kind.FORGES_EVENTS:
        return True
    if effect.kind is Kind.UNKNOWN:
        return any("SESSIONS.json" in word for word in effect.command.words)
    if not is_known(effect.path[0]):
        return "SESSIONS.json" in case.call.text
    folders = [str(case.state_home), os.environ.get("CLAUDE_PLUGIN_DATA")]
    sessions = str(case.terrain.project.flow / "SESSIONS.json")
    return any(
        _SESSIONS_FILE.search(path)
        or any(folder and is_within(path, folder) for folder in folders)
        or (".flow/" in path and is_wild(path) and reaches(path, sessions))
        for path in spellings_of(effect)
    )


def check_gates(case: Case) -> Verdict | None:
    """Outside the workflow, a bare `/build` may well be another plugin's."""
    for effect in case.effects(Kind.PROMPTS):
        for found in _GATE.finditer(effect.subject):
            if found[1] or case.entry:
                reason = (
                    f"only the user types /flow:{found[2]}. Tell them that you are ready for it."
                )
                return Verdict("user-gates", Action.DENY, reason)
    return None


def check_flow_settings(case: Case) -> Verdict | None:
    for effect in case.effects(Kind.DISABLES_FLOW, *CHANGING):
        if what := _setting_changed(case, effect):
            reason = f"{quoted(effect.command)} {what}. Allow it if you asked for that."
            return Verdict("flow-settings", Action.ASK, reason)
    return None


def _setting_changed(case: Case, effect: Effect) -> str | None:
    if effect.kind is Kind.DISABLES_FLOW:
        return "may switch Flow off"
    terrain, spellings = case.terrain, spellings_of(effect)
    project, path = terrain.project, spellings[1]
    if any(_HOST_SETTINGS.search(s) or codex_settings.is_settings_file(s) for s in spellings):
        return "may switch Flow's hooks off" if _may_disable_hooks(case, effect) else None
    named = guards_json.location(project), *project.named_contracts
    if path in map(resolved, named) or any(map(_OWN_SETTINGS.search, spellings)):
        return "changes Flow's settings"
    places = [terrain.place(spelling) or "" for spelling in spellings]
    if any(map(_RULE_FILE.search, spellings)) and os.path.isfile(path):
        return "changes an existing rule"
    if file := _kept_file_reached(terrain, effect, path):
        return f"changes {terrain.label(str(file))}"
    plugin = os.environ.get("CLAUDE_PLUGIN_ROOT")
    return "changes Flow itself" if plugin and is_within(path, plugin) and not any(places) else None


def _kept_file_reached(terrain: Terrain, effect: Effect, path: str) -> Path | None:
    """Through a folder or a wildcard. One that matches any name anywhere is not aimed at them."""
    is_aimed = re.search(r"/\.(flow|claude|codex)(/|$)", path)
    if not (is_aimed or ("/**/" in path and not path.endswith("/*"))):
        return None
    root = terrain.project.root_at(Path(path))
    pattern = re.sub(f"/{UNKNOWN}$", "", path) if is_aimed else path
    if effect.command.words[0] == "mkdir":
        return None
    return next((f for kept in _KEPT for f in root.glob(kept) if reaches(pattern, str(f))), None)


def _may_disable_hooks(case: Case, effect: Effect) -> bool:
    rewrites = [found for found in case.rewrites if found.path == effect.path]
    if len(rewrites) != 1 or UNKNOWN in rewrites[0].after:
        return True
    before, after = rewrites[0].whole_texts
    if not any(map(_HOST_SETTINGS.search, spellings_of(effect))):
        return codex_settings.may_disable_hooks(effect.path, before, after)
    with suppress(ValueError):
        before, after = (json.dumps(json.loads(text or "{}")) for text in (before, after))
    known = {found[0] for found in _SWITCHES_OFF.finditer(before)}
    is_dropped = _SWITCHES_ON.search(before) and not _SWITCHES_ON.search(after)
    return bool(is_dropped) or any(found[0] not in known for found in _SWITCHES_OFF.finditer(after))
