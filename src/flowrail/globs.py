"""A rule's `patterns`: gitignore syntax, with braces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from flowrail.errors import FlowError

MAX_EXPANSIONS = 256
# Each wildcard multiplies the work of a failing match.
MAX_STARS_IN_A_NAME = 3
MAX_STARS = 8

_BRACKETS = re.compile(r"[\[\]]")
_ROUTE_FOLDER = re.compile(r"(?<![^/])\[+(?!(?:\w-\w)+\])[\w.-]{2,}\]+(?=/)")
_WINDOWS_SEPARATOR = re.compile(r"\\(?=\w|\*\*|\*\.)")


@dataclass(frozen=True)
class Glob:
    includes: bool
    expression: str
    landmark: str
    """Text that every matching path holds. Most globs fail on it, and are never compiled."""
    specificity: int
    """How many of its characters are literal. A catch-all has none."""

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.expression)


def compile_pattern(pattern: str) -> list[Glob]:
    import bracex
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    includes = not pattern.startswith("!")
    body = _WINDOWS_SEPARATOR.sub("/", pattern.removeprefix("!"))
    try:
        expanded = bracex.expand(body, keep_escapes=True, limit=MAX_EXPANSIONS)
    except (bracex.ExpansionLimitException, RecursionError):
        raise FlowError(f"Its braces give more than {MAX_EXPANSIONS} patterns.") from None
    globs = []
    for plain in expanded:
        _limit_wildcards(plain)
        specificity = len(re.sub(r"[*?/.]", "", plain))
        for reading in _readings(re.sub(r"^\./", "/", plain)):
            try:
                expression, _ = GitIgnoreBasicPattern.pattern_to_regex(reading)
                if expression and "[" in reading:
                    re.compile(expression)  # A range such as [z-a] only fails here.
            except (ValueError, re.error):
                continue
            if expression:
                globs.append(Glob(includes, expression, _landmark(reading), specificity))
    if not globs:
        raise FlowError("It is not a gitignore pattern.")
    return globs


def plain_globs(pattern: str) -> list[str]:
    """The same files, for a tool whose globs start at the root and have no braces or folders."""
    import bracex

    found = []
    for each in bracex.expand(_WINDOWS_SEPARATOR.sub("/", pattern), limit=MAX_EXPANSIONS):
        is_anchored = "/" in each.rstrip("/") or each == "**"
        path = each.removeprefix("./").strip("/") if is_anchored else f"**/{each.rstrip('/')}"
        name = path.rpartition("/")[2]
        is_file = not each.endswith("/") and ("." in name[1:] or "*" in name)
        found += [path] * (not each.endswith("/")) + [f"{path}/**"] * (not is_file)
    return found


def best_match(globs: Sequence[Glob], path: str) -> Glob | None:
    """The most specific glob that selects the path. A negation undoes those before it."""
    best = None
    for glob in globs:
        if glob.landmark not in path or not glob.regex.search(path):
            continue
        if not glob.includes:
            best = None
        elif best is None or glob.specificity > best.specificity:
            best = glob
    return best


def _readings(pattern: str) -> Iterator[str]:
    """Web frameworks put brackets in names. `[id]/` is a folder; `[id].tsx` may be either."""
    if _BRACKETS.search(pattern) and "\\" not in pattern:
        yield _escape_brackets(pattern)
    yield _ROUTE_FOLDER.sub(lambda folder: _escape_brackets(folder[0]), pattern)


def _landmark(pattern: str) -> str:
    literals = re.split(r"[*?\\\s]", pattern.partition("[")[0])
    return max((literal.strip("/") for literal in literals), key=len)


def _escape_brackets(text: str) -> str:
    return _BRACKETS.sub(r"\\\g<0>", text)


def _limit_wildcards(pattern: str) -> None:
    stars = [name.count("*") if name != "**" else 1 for name in pattern.split("/")]
    if max(stars) > MAX_STARS_IN_A_NAME or sum(stars) > MAX_STARS:
        raise FlowError(
            f"It has too many wildcards. The limit is {MAX_STARS_IN_A_NAME} in one name "
            f"and {MAX_STARS} in all."
        )
