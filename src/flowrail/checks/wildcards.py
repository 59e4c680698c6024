"""The paths of effects, which may hold wildcards and links."""

import os
from fnmatch import fnmatchcase

from flowrail.shell.effects import REMOVING, Effect, is_known


def is_wild(path: str) -> bool:
    return "*" in path or "?" in path or ("[" in path and not os.path.lexists(path))


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def reaches(pattern: str, path: str) -> bool:
    """Does the pattern name the path, or a folder around it?"""
    names, wanted = path.split("/"), pattern.rstrip("/").split("/")
    # The shell's `*` passes over hidden names. That of `find`, which gives `**`, does not.
    skips_hidden = "**" not in wanted
    matched = {0}
    for part in wanted:
        if part == "**":
            matched = set(range(min(matched), len(names) + 1))
            continue
        matched = {
            at + 1
            for at in matched - {len(names)}
            if part == names[at] or fnmatchcase(names[at], part)
            if not (skips_hidden and part == "*" and names[at].startswith("."))
        }
        if not matched:
            return False
    return True


def target_of(effect: Effect) -> str:
    """It is looked up once for an effect, which many checks ask about."""
    memory: dict[str, str] = vars(effect)
    return memory.get("target") or memory.setdefault("target", _target(effect))


def _target(effect: Effect) -> str:
    """Writing follows a link. Removing one leaves what it leads to."""
    if not is_known(effect.path[0]):
        return effect.path
    if effect.kind not in REMOVING:
        return os.path.realpath(effect.path)
    folder, name = os.path.split(effect.path)
    return os.path.join(os.path.realpath(folder), name)
