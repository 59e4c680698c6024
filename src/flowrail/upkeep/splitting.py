"""Cutting a long instruction file into a core and topics. Every line lands in exactly one place."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from flowrail.rules.outline import Section, lines_of, sections_of

MAX_TOPIC = 3_000
MAX_OVERVIEW = 1_000

_CORE_TITLE = re.compile(
    r"(?i)\W*(safety|security|invariant|constitution|critical|non-negotiable|always|must|never"
    r"|required|mandatory|important|golden|ground rules|hard rules|general|personality|tone)"
)
# Nearly every session needs these, so they stay while they are short.
_OVERVIEW_TITLE = re.compile(
    r"(?i)\W*((project|repository) )?(overview|about|purpose|what th)|.*\bcommands$"
)
# Only the host follows an import, and another tool looks for its managed block where it left it.
_IMPORT = re.compile(r"(?<![^\s])@[\w~./-]*\w\.(md|txt|json)\b|(?<![^\s])@(README|~/|\.\.?/)")
_MANAGED = re.compile(r"(?is)<!--[^>\n]{0,60}\b(?:start|begin)\b.*?\bend\b[^>\n]{0,60}-->")
LABELLED = re.compile(r"\s*[-*]\s+\[([A-Z][A-Z\d]*-\d+)\]")


@dataclass
class Topic:
    titles: list[str]
    """Its own heading last, after any that it stood under."""
    text: str
    identifier: str = ""
    is_always: bool = False


@dataclass
class Split:
    core: str = ""
    topics: list[Topic] = field(default_factory=list)


def split(text: str, overridden: Collection[str] = ()) -> Split:
    """A rule with one of the `overridden` ids gets a file of its own, which another can replace."""
    sections, result = sections_of(text.rstrip("\n") + "\n"), Split()
    managed = [found.span() for found in _MANAGED.finditer(text)]
    level, offset = _topic_level(sections), 0
    for group in _groups(sections, level):
        is_large = sum(len(section.text) for section in group) > MAX_TOPIC
        for part in _parts(group, is_large):
            body = "".join(section.text for section in part)
            start, offset = offset, offset + len(body)
            if any(first < offset and start < last for first, last in managed):
                result.core += body
                continue
            titles = list(dict.fromkeys([group[0].title, part[0].title]))
            is_core = group[0].level < level or _stays(titles, body)
            rest = _take_labelled(Topic(titles, body, is_always=is_core), overridden, result)
            if is_core or not rest.strip().count("\n"):
                result.core += rest
            else:
                result.topics.append(Topic(titles, rest))
    return result


def _topic_level(sections: list[Section]) -> int:
    """A lone first-level heading is the file's title."""
    levels = [section.level for section in sections if section.level]
    top = min(levels, default=1)
    return min((n for n in levels if n > top), default=top + 1) if levels.count(top) == 1 else top


def _groups(sections: list[Section], level: int) -> list[list[Section]]:
    groups: list[list[Section]] = []
    for section in sections:
        if not groups or section.level <= level or groups[-1][0].level < level:
            groups.append([])
        groups[-1].append(section)
    return groups


def _parts(group: list[Section], is_large: bool) -> list[list[Section]]:
    """A large group goes by its subsections. In a small one, only those that have to stay part."""
    inner = min((section.level for section in group[1:]), default=0)
    parts = [group[:1]]
    for section in group[1:]:
        is_bare = len(parts[-1]) == 1 and not parts[-1][0].text.strip().count("\n")
        is_apart = _CORE_TITLE.match(section.title) or _CORE_TITLE.match(parts[-1][0].title)
        if section.level == inner and (is_apart or (is_large and not is_bare)):
            parts.append([])
        parts[-1].append(section)
    return parts


def _stays(titles: list[str], body: str) -> bool:
    prose = "".join(line.text for line in lines_of(body) if not line.is_code)
    is_overview = _OVERVIEW_TITLE.match(titles[-1]) and len(body) <= MAX_OVERVIEW
    return bool(any(map(_CORE_TITLE.match, titles)) or is_overview or _IMPORT.search(prose))


def _take_labelled(topic: Topic, overridden: Collection[str], result: Split) -> str:
    """Move out the `[ID]` rules that have a scope, an override or a critical risk."""
    rest, taken = "", None
    for line, is_code in lines_of(topic.text):
        found = None if is_code else LABELLED.match(line)
        if not found and taken and line[:1] in " \t" and line.strip():
            taken.text += line
            continue
        is_critical = "(critical)" in line.lower()
        has_scope = bool(re.search(r"\bscope:(?!\*\*(/\*)?(\s|$))", line))
        taken = None
        if found and (
            found[1] in overridden or (not topic.is_always and (has_scope or is_critical))
        ):
            is_always = topic.is_always or (is_critical and not has_scope)
            result.topics.append(taken := Topic(topic.titles, line, found[1], is_always))
        else:
            rest += line
    return rest
