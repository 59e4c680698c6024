"""Reading and changing one part of a task's text, and leaving the rest as its author wrote it."""

import re
from collections.abc import Iterator

from flowrail.errors import FlowError
from flowrail.rules.outline import Section, lines_of, sections_of
from flowrail.workflow.plan import BOX, BULLET

_FIELD = re.compile(r"[ \t]*(?:[-*+] +)?\**([A-Za-z][A-Za-z ]{1,20}?)\**[ \t]*:\**[ \t]*(.*?)\s*")
_ITEM = re.compile(rf"(?m)^([ \t]*{BULLET})(?={BOX})")
_STRUCTURE = re.compile(
    rf"(?i)(?=#|===|---)|{BULLET}(?={BOX})"
    r"|[-*+ ]*(?:depends on|status|waiver|option|recommended|blocks|answer)\** *(?=:)"
)


def fields_of(text: str) -> Iterator[tuple[str, str]]:
    """Lines such as `Depends on: a`, also in bold or in a list. Names are in lower case."""
    for line in lines_of(text):
        if not (line.is_code or line.is_comment) and (found := _FIELD.fullmatch(line.text)):
            yield found[1].lower(), found[2]


def one_line(text: str) -> str:
    return " ".join(text.split())


def as_prose(text: str) -> str:
    """So that nothing in it is read as a heading, an item or a field."""
    *lines, after = lines_of(f"{text.strip()}\n.")
    if after.is_code or after.is_comment:  # It would swallow what follows.
        return as_prose(re.sub(r"(?m)^(\s*)(?=```|~~~|<!--)", r"\1\\", text))
    return "".join(line.text if line.is_code else _escaped(line.text) for line in lines).strip()


def without_items(text: str) -> str:
    return _ITEM.sub(r"\1\\", text)


def demoted(text: str) -> str:
    """A document, as part of another. Its title becomes a section."""
    sections = sections_of(text.strip())
    return "".join(f"#{s.text}" if s.text.startswith("# ") else s.text for s in sections)


def body_of(text: str, title: str) -> str:
    section = next((s for s in sections_of(text) if s.title.casefold() == title.casefold()), None)
    return section.text.removeprefix(section.heading).strip() if section else ""


def with_body(text: str, title: str, body: str) -> str:
    """Items in the section stay."""
    sections = sections_of(text)
    if (at := _position(sections, title)) is None:
        return with_section(text, f"## {title}\n\n{body}")
    section = sections[at]
    items = section.text[found.start() :] if (found := _ITEM.search(section.text)) else ""
    return _spliced(sections, at, joined(section.heading, body, items))


def with_section(text: str, section: str) -> str:
    *_, after = lines_of(f"{text}\n.")
    if after.is_code or after.is_comment:
        raise FlowError("The task ends in a code block or comment that is never closed. Close it.")
    return joined(text, section)


def with_addition(text: str, title: str, addition: str) -> str:
    """At the end of a section, after those nested in it."""
    sections = sections_of(text)
    if (at := _position(sections, title)) is None:
        return with_section(text, f"## {title}\n\n{addition}")
    level = sections[at].level
    while at + 1 < len(sections) and sections[at + 1].level > level:
        at += 1
    return with_lines_after(sections, at, addition)


def with_lines_after(sections: list[Section], at: int, addition: str) -> str:
    own = sections[at].text.rstrip()
    is_in_list = addition.startswith("- ") and re.match(r"\s*[-*+] |  ", own.rpartition("\n")[2])
    return _spliced(sections, at, f"{own}\n{addition}" if is_in_list else joined(own, addition))


def with_field(text: str, name: str, value: str) -> str:
    """Under the title. An empty value takes the field away."""
    opening, is_own = opening_of(text), re.compile(rf"(?i)[-*+ ]*{name}\** *:")
    kept = "".join(line.text for line in lines_of(opening) if not is_own.match(line.text))
    field = f"{name}: {one_line(value)}" * bool(value.strip())
    return joined(re.sub(r"\n{3,}", "\n\n", kept), field, text[len(opening) :])


def opening_of(text: str) -> str:
    """The title, and what stands before the first section or item."""
    opening = "".join(_until_a_section(sections_of(text)))
    return opening[: found.start()] if (found := _ITEM.search(opening)) else opening


def sections_under(text: str, title: re.Pattern[str]) -> Iterator[tuple[Section, range]]:
    """Those with such a title and those nested in them, each with the numbers of its lines."""
    line, level = 0, 0
    for section in sections_of(text):
        if not 0 < level < section.level:
            level = section.level * bool(title.fullmatch(section.title))
        end = line + section.text.count("\n")
        if level:
            yield section, range(line, end + (not section.text.endswith("\n")))
        line = end


def joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, (block.strip("\n") for block in blocks))) + "\n"


def _until_a_section(sections: list[Section]) -> Iterator[str]:
    for section in sections:
        if section.level > 1:
            return
        yield section.text
        if section.level:
            return


def _escaped(line: str) -> str:
    found = _STRUCTURE.match(line, len(line) - len(line.lstrip()))
    return f"{line[: found.end()]}\\{line[found.end() :]}" if found else line


def _position(sections: list[Section], title: str) -> int | None:
    wanted = title.casefold()
    return next((at for at, s in enumerate(sections) if s.title.casefold() == wanted), None)


def _spliced(sections: list[Section], at: int, replacement: str) -> str:
    before, after = ("".join(s.text for s in part) for part in (sections[:at], sections[at + 1 :]))
    return before + joined(replacement, after)
