"""The markers that git leaves in a file that it could not merge."""

import re

UNRESOLVED = "A merge conflict is not resolved here."

_EDGE = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_MARKER = re.compile(r"(<{7}|\|{7}|={7}|>{7})(?: |$)")
_SIDE_AFTER = {"<": "ours", "|": "base", "=": "theirs", ">": "both"}


def conflict_line(text: str) -> int | None:
    """A row of `=` alone is no sign of one, since Markdown underlines headings with it."""
    found = _EDGE.search(text)
    return text.count("\n", 0, found.start()) + 1 if found else None


def sides_of(lines: list[str]) -> tuple[list[str], list[str]]:
    """The file as each side has it. Other lines are blank, so that line numbers hold."""
    ours, theirs, side = [], [], "both"
    for line in lines:
        if marker := _MARKER.match(line):
            side = _SIDE_AFTER[line[0]]
        ours.append(line if not marker and side in ("both", "ours") else "")
        theirs.append(line if not marker and side in ("both", "theirs") else "")
    return ours, theirs
