"""The structure of a Markdown text: its headings, and which lines are code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"\s*(`{3,}|~{3,})(.*)")
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")


class Line(NamedTuple):
    text: str
    """With its line end."""
    is_code: bool


class Section(NamedTuple):
    level: int
    """0 for the text before the first heading."""
    title: str
    text: str
    """From its heading to the next one of any level. All the texts together are the whole."""


def lines_of(text: str) -> Iterator[Line]:
    fence = ""
    for line in re.findall(r"[^\n]+\n?|\n", text):
        found = _FENCE.match(line)
        yield Line(line, bool(fence or (found and "```" not in found[2])))
        if found and not fence and "```" not in found[2]:
            fence = found[1]
        elif found and found[1].startswith(fence) and not found[2].strip():
            fence = ""


def sections_of(text: str) -> list[Section]:
    found: list[tuple[int, str, list[str]]] = [(0, "", [])]
    for line, is_code in lines_of(text):
        if not is_code and (heading := _HEADING.match(line)):
            found.append((len(heading[1]), heading[2].strip(" #*\r"), []))
        found[-1][2].append(line)
    return [Section(level, title, "".join(lines)) for level, title, lines in found if lines]


def title_of(text: str) -> str:
    """Its first heading, if that comes early, or else its first line."""
    start = sections_of(text[:400])
    return next((section.title for section in start if section.title), text.partition("\n")[0])
