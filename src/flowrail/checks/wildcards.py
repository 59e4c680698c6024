"""The paths of effects, which may hold wildcards and links."""

import os
from fnmatch import fnmatchcase

from flowrail.paths import slashed
from flowrail.shell.effects import Effect


def is_wild(path: str) -> bool:
    return "*" in path or "?" in path or ("[" in path and not os.path.lexists(path))


def is_within(path: str, folder: str) -> bool:
    return f"{slashed(path)}/".startswith(f"{slashed(folder).rstrip('/')}/")


def reaches(pattern: str, path: str) -> bool:
    """Does the pattern name the path, or a folder around it?"""
    names, wanted = slashed(path).split("/"), slashed(pattern).rstrip("/").split("/")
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


def spellings_of(effect: Effect) -> tuple[str, str]:
    """As it was written, and as its links lead."""
    return slashed(os.path.normpath(effect.path)), effect.target
