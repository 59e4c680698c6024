"""Cutting a long instruction file into a core and topics.

Every line lands in exactly one place, except that a subsection takes its parent's heading along.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from flowrail.rules.outline import Section, lines_of, sections_of

MAX_TOPIC = 3_000
MAX_STANDING = 1_000

LABELLED = re.compile(r"(?m)^ ?(?:[-*+]|\d+[.)])\s+\[([A-Z][A-Z\d]*-?\d+)\]")

_CORE_TITLE = re.compile(
    r"(?i)\W*(security|invariant|constitution|critical|non-negotiable|always|must|never|do not"
    r"|don.t|required|mandatory|important|golden|general|personality|tone|.*\bsafety\b)"
)
# Nearly every session needs these, so they stay while they are short.
_STANDING_TITLE = re.compile(
    r"(?i)\W*((project|repository) )?(overview|about|purpose|what th)|.*\b(commands|rules)$"
)
_STRESSED = re.compile(r"\b(NEVER|ALWAYS|DO NOT|MUST NOT|CRITICAL)\b")
# A line under such a heading means the opposite once it stands alone.
_NEGATING_TITLE = re.compile(r"(?i)\b(forbid\w*|never|not|don.t|avoid|anti|ban\w*|prohibit\w*)")
# Only the host follows an import, and another tool looks for its managed block where it left it.
_IMPORT = re.compile(r"(?<!\S)@(?:[\w-]*[./~][\w~./-]*\w|[A-Z]\w*file\b|README|LICENSE)")
_MANAGED = re.compile(r"(?is)<!--[^>\n]{0,60}\b(?:start|begin)\b.*?\bend\b[^>\n]{0,60}-->")
_SCOPE = re.compile(r"\bscope:(?!\*\*(?:/\*)?(?:\s|$))(\S+)")


@dataclass
class Topic:
    titles: list[str]
    """Its own heading last, after any that it stood under."""
    text: str
    identifier: str = ""
    is_always: bool = False

    @property
    def scopes(self) -> list[str]:
        return _SCOPE.findall(self.text) if LABELLED.search(self.text) else []


@dataclass
class Split:
    core: str = ""
    topics: list[Topic] = field(default_factory=list)


def split(text: str, overridden: Collection[str] = ()) -> Split:
    """A rule with one of the `overridden` ids gets a file of its own, which another can replace."""
    sections, result = sections_of(text.rstrip("\n") + "\n"), Split()
    managed = [found.span() for found in _MANAGED.finditer(text)]
    level, offset = _topic_level(sections), 0
    opening = [section for section in sections[:2] if section.level < level]
    for group in _groups(sections, level):
        parent, is_parent_in_core = group[0], False
        for part in _parts(group):
            body = "".join(section.text for section in part)
            start, offset = offset, offset + len(body)
            topic = Topic(list(dict.fromkeys([parent.title, part[0].title])), body)
            is_managed = any(first < offset and start < last for first, last in managed)
            topic.is_always = is_managed or part[0] in opening or _stays(topic)
            if not is_managed:
                result.topics += _take_labelled(topic, part[0], overridden)
            stays = topic.is_always or all(section.is_bare for section in sections_of(topic.text))
            has_parent = part[0] is parent or (stays and is_parent_in_core)
            topic.text = topic.text if has_parent else f"{parent.heading}\n{topic.text}"
            if stays:
                result.core, is_parent_in_core = result.core + topic.text, True
            else:
                result.topics.append(topic)
    return result


def _topic_level(sections: list[Section]) -> int:
    """A first heading with deeper ones after it is the file's title."""
    first, *rest = [section.level for section in sections if section.level] or [1]
    deeper = [level for level in rest if level > first]
    is_title = first == 1 or first not in rest
    return min(deeper, default=first + 1) if is_title else min([first, *rest])


def _groups(sections: list[Section], level: int) -> list[list[Section]]:
    groups: list[list[Section]] = []
    for section in sections:
        if not groups or section.level <= level or groups[-1][0].level < level:
            groups.append([])
        groups[-1].append(section)
    return groups


def _parts(group: list[Section]) -> list[list[Section]]:
    """A large group goes by its subsections. In a small one, only those that have to stay part."""
    is_large = sum(len(section.text) for section in group) > MAX_TOPIC
    inner = min((section.level for section in group[1:]), default=0)
    parts = [group[:1]]
    for section in group[1:]:
        is_apart = is_large or any(_CORE_TITLE.match(s.title) for s in (section, parts[-1][0]))
        follows_bare_heading = parts == [group[:1]] and group[0].is_bare
        if (
            section.level == inner
            and is_apart
            and (section is not group[1] or not follows_bare_heading)
        ):
            parts.append([])
        parts[-1].append(section)
    return parts


def _stays(topic: Topic) -> bool:
    lines = list(lines_of(topic.text))
    prose = re.sub("`[^`\n]*`", "", "".join(line.text for line in lines if not line.is_code))
    titles = [*topic.titles, *(section.title for section in sections_of(topic.text)[:2])]
    is_standing = _STANDING_TITLE.match(topic.titles[-1]) or _STRESSED.search(prose)
    # The host drops a comment unread. In a rule it would be sent.
    has_comment = any(line.is_comment for line in lines)
    if has_comment or any(map(_CORE_TITLE.match, titles)) or _IMPORT.search(prose):
        return True
    return bool(is_standing) and len(topic.text) <= MAX_STANDING and not LABELLED.search(prose)


def _take_labelled(topic: Topic, section: Section, overridden: Collection[str]) -> list[Topic]:
    """Move out the `[ID]` rules that have a scope, an override or a critical risk."""
    blocks = list(_blocks(topic.text))
    prose = "".join(text for identifier, text in blocks if not identifier)
    has_lead_in = re.search(r":\s*$", prose.replace(section.heading, "", 1), re.MULTILINE)
    if has_lead_in or any(map(_NEGATING_TITLE.search, topic.titles)):
        topic.is_always |= any(name and "(critical)" in text.lower() for name, text in blocks)
        return []
    taken, topic.text = [], ""
    for identifier, text in blocks:
        is_critical, has_scope = "(critical)" in text.lower(), bool(_SCOPE.search(text))
        stands_apart = not topic.is_always and (has_scope or is_critical)
        if identifier and (stands_apart or identifier in overridden):
            is_always = topic.is_always or (is_critical and not has_scope)
            taken.append(Topic(topic.titles, text, identifier, is_always))
        else:
            topic.text += text
    return taken


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each `[ID]` item with all that belongs to it, and the text between them."""
    identifier, block = "", ""
    for line, is_code, is_comment in lines_of(text):
        found = None if is_code or is_comment else LABELLED.match(line)
        is_wrapped = not block.endswith("\n\n") and not re.match(r"[-*+#]|\d+[.)]", line)
        if found or (identifier and not (line[0].isspace() or is_code or is_wrapped)):
            yield identifier, block
            identifier, block = found[1] if found else "", ""
        block += line
    yield identifier, block
