"""Which changes to Codex's settings may stop it from running Flow's hooks."""

import json
import os
import re
import tomllib
from typing import Any

from flowrail.paths import resolved

COMMAND = "flowrail hook --codex"
SERVER = "flow_hooks"

_FILE = r"/(hooks\.json|(\w+\.)?config\.toml|requirements\.toml)$"
_SWITCHES = (SERVER, "hooks", "codex_hooks", "allow_managed_hooks_only", "trust_level")


def is_settings_file(path: str) -> bool:
    if not path.lower().endswith((".json", ".toml")):
        return False
    home = os.environ.get("CODEX_HOME")
    folders = [r"/\.codex", "^/etc/codex", *([re.escape(resolved(home))] if home else [])]
    return bool(re.search(f"(?i)({'|'.join(folders)}){_FILE}", path))


def may_disable_hooks(path: str, before: str, after: str) -> bool:
    """Codex skips a hook whose text or place has changed, until the user trusts it again."""
    try:
        if path.lower().endswith(".toml"):
            return _switches(tomllib.loads(before)) != _switches(tomllib.loads(after))
        old, new = (own_hooks(json.loads(text or "{}")) for text in (before, after))
    except (ValueError, TypeError, AttributeError, RecursionError):
        return True
    return not old.items() <= new.items()


def own_hooks(settings: Any) -> dict[tuple[str, int, int], object]:
    """Each with its matcher, by its place in hooks.json."""
    return {
        (event, row, column): (group.get("matcher"), hook)
        for event, groups in settings.get("hooks", {}).items()
        for row, group in enumerate(groups)
        for column, hook in enumerate(group.get("hooks", ()))
        if isinstance(hook, dict)
        and (COMMAND in str(hook.get("command")) or hook.get("server") == SERVER)
    }


def _switches(table: dict[str, Any], prefix: str = "") -> dict[str, object]:
    """At any depth, since profiles and projects have their own."""
    found: dict[str, object] = {}
    for key, value in table.items():
        if key in _SWITCHES:
            found[prefix + key] = value
        elif isinstance(value, dict):
            found |= _switches(value, f"{prefix}{key}.")
    return found
