"""The guards. docs/guard-reference.md is generated from this table."""

from flowrail.checks.guards import (
    content,
    deletion,
    deploys,
    destruction,
    git_safety,
    habits,
    merges,
    paths,
    trunk,
)
from flowrail.checks.guards.guard import DEFAULT

_MODULES = (deletion, git_safety, destruction, content, paths, trunk, habits, deploys, merges)

GUARDS = {guard.name: guard for module in _MODULES for guard in module.GUARDS}
PRESETS = list(dict.fromkeys(guard.preset for guard in GUARDS.values() if guard.preset != DEFAULT))
