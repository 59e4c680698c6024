"""The structure of a Markdown text: its headings, and which lines are code or comment."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})(.*)")
_HEADING = re.compile(r"(#{1,6})[^\S\n]+(\S.*)")
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
_FRONTMATTER = re.compile(r"(?s)---\n.{0,10000}?\n---\n")


class Line(NamedTuple):
    text: str
    """With its line end."""
    is_code: bool
    is_comment: bool


class Section(NamedTuple):
    level: int
    """0 for the text before the first heading."""
    title: str
    text: str
    """From its heading to the next one of any level. All the texts together are the whole."""

    @property
    def heading(self) -> str:
        lines = 1 if self.text.startswith("#") else 2
        return "".join(self.text.splitlines(keepends=True)[:lines]) if self.level else ""

    @property
    def is_bare(self) -> bool:
        return not self.text.removeprefix(self.heading).strip()


def lines_of(text: str) -> Iterator[Line]:
    fence, is_comment = "", False
    for line in re.findall(r"[^\n]+\n?|\n", text):
        is_comment = is_comment or (not fence and line.lstrip().startswith("<!--"))
        found = None if is_comment else _FENCE.match(line)
        yield Line(line, bool(fence or found), is_comment)
        is_comment = is_comment and "-->" not in line
        if found and not fence:
            fence = found[1]
        elif found and found[1].startswith(fence) and not found[2].strip():
            fence = ""


def sections_of(text: str) -> list[Section]:
    start = frontmatter.end() if (frontmatter := _FRONTMATTER.match(text)) else 0
    found: list[tuple[int, str, list[str]]] = [(0, "", [text[:start]] if start else [])]
    lines = list(lines_of(text[start:]))
    for at, (line, is_code, is_comment) in enumerate(lines):
        if not (is_code or is_comment) and (heading := _heading(lines, at)):
            found.append((*heading, []))
        found[-1][2].append(line)
    return [Section(level, title, "".join(lines)) for level, title, lines in found if lines]


def _heading(lines: list[Line], at: int) -> tuple[int, str] | None:
    line = lines[at].text
    if found := _HEADING.match(line):
        return len(found[1]), re.sub(r" #+$", "", " ".join(found[2].split())).strip(" *")
    stands_alone = line[0].isalnum() and not (at and lines[at - 1].text.strip())
    if stands_alone and at + 1 < len(lines) and _UNDERLINE.fullmatch(below := lines[at + 1].text):
        return (1 if below[0] == "=" else 2), " ".join(line.split())
    return None


def title_of(text: str) -> str:
    """Its first heading, if that comes early, or else its first line."""
    start = sections_of(text[:400])
    return next((section.title for section in start if section.title), text.partition("\n")[0])
