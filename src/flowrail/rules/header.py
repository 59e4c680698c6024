"""A rule's frontmatter: YAML, and also the near-YAML that people and other tools write."""

import json
import re
from itertools import islice
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from flowrail.conflicts import UNRESOLVED, conflict_line
from flowrail.errors import FlowError

MAX_CHARACTERS = 10_000
MAX_PIECES = 5_000
PATTERN_KEYS = ("patterns", "paths", "globs", "applyto")
LIST_KEYS = (*PATTERN_KEYS, "keywords", "audience", "phases")
KEYS = (*LIST_KEYS, "relevance", "description", "alwaysapply")
NESTED_KEYS = ("checks", "examples")
TEXT_KEYS = (
    *("pattern", "regex", "command", "path"),
    *("files", "language", "hint", "unless", "action", "message"),
)
CHECK_KEYS = (*TEXT_KEYS, "rule")

_LISTS = (*LIST_KEYS, "tags")  # Those are a note's.
_KEY_LINE = re.compile(r"([A-Za-z][\w-]*)[ \t]*:[ \t]*(.*)")
_ITEM_LINE = re.compile(r"\s*-\s+(.*)")
_CHECK_LINE = re.compile(rf"(\s*-\s+|\s+)({'|'.join(TEXT_KEYS)})[ \t]*:(?:\s+(.*))?", re.I)
# Whoever writes an ast-grep rule, or braces, writes real YAML.
_STRICT_PART = re.compile(r"(\s*-\s+|\s+)rule[ \t]*:|(\s*)-\s+\{")
_BLOCK = re.compile(r"[|>][+-]?")
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'"""
_QUOTED_VALUE = re.compile(rf"({_QUOTED})\s*(?:#.*)?")
_LIST_PIECE = re.compile(rf"(?<![^\s,])(?:{_QUOTED})|.")
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*)?$")


class HeaderError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class RuleHandler(YAMLHandler):
    """Quotes what YAML would misread: `**/*.ts`, `!vendor/**`, `Use when: ...`, `no`."""

    def load(self, fm: str, **kwargs: object) -> Any:
        repaired, key = [], ""
        block_indent = None
        for line in fm.split("\n"):
            if entry := _KEY_LINE.fullmatch(line.rstrip()):
                key, block_indent = entry[1].lower(), None
                is_inline = key in NESTED_KEYS and entry[2].startswith(("[", "{"))
                line = f"{key}: {entry[2] if is_inline else _as_yaml(entry[2], key in _LISTS)}"
            elif key in NESTED_KEYS and line.strip():
                # The lines of a `|` block are taken as they are.
                if block_indent is None or len(line) - len(line.lstrip()) <= block_indent:
                    line, block_indent = _repair_nested(key, line.rstrip())
            elif key in _LISTS and (item := _ITEM_LINE.fullmatch(line.rstrip())):
                line = f"  - {_quote(_COMMENT.sub('', item[1]))}"
            repaired.append(line)
        # The base loader keeps every value a string, so `404` and `on` stay keywords.
        return super().load("\n".join(repaired), Loader=yaml.CBaseLoader)


def split_header(text: str) -> tuple[dict[str, Any], str]:
    """The frontmatter's fields and the body. Errors count lines from the top of the file."""
    if conflict := conflict_line(text):
        raise HeaderError(conflict, f"{UNRESOLVED} If it is an example, indent it.")
    handler = RuleHandler()
    content = text.lstrip()
    if not handler.detect(content):
        return {}, content
    try:
        header, body = handler.split(content)
    except ValueError:
        raise HeaderError(1, "The frontmatter has no closing `---`.") from None
    first_line = text.count("\n", 0, text.find(header, text.find("---"))) + 1
    if len(header) > MAX_CHARACTERS:
        raise HeaderError(1, f"The frontmatter is over {MAX_CHARACTERS:,} characters.")
    try:
        fields = handler.load(header) or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", error)
        line = first_line + (mark.line if mark else 0)
        raise HeaderError(line, f"The frontmatter is not YAML: {cause}.") from None
    if not isinstance(fields, dict):
        raise HeaderError(first_line + 1, "The frontmatter must be `key: value` lines.")
    return fields, body


def as_json(value: object, name: str) -> str:
    """An alias repeats a value for a few characters, so the header's size does not bound this."""
    try:
        pieces = list(islice(json.JSONEncoder().iterencode(value), MAX_PIECES))
    except (RecursionError, ValueError):  # The second is an alias within its own anchor.
        raise FlowError(f"{name} nests too deeply.") from None
    if len(pieces) == MAX_PIECES:
        raise FlowError(f"{name} is too large.")
    return "".join(pieces)


def split_list(text: str) -> list[str]:
    """Split at commas, but not those in braces or quotes."""
    items, depth = [""], 0
    for piece in _LIST_PIECE.findall(text):
        depth = max(0, depth + (piece == "{") - (piece == "}"))
        if piece in ",\uff0c\u3001" and not depth:
            items.append("")
        else:
            items[-1] += piece
    return [item.strip() for item in items if item.strip()]


def _repair_nested(key: str, line: str) -> tuple[str, int | None]:
    """A line under `checks` or `examples`, and its depth if it opens a block."""
    if opening := _STRICT_PART.match(line) if key == "checks" else None:
        return line, len(opening[1] or opening[2] or "")
    if key == "checks" and (entry := _CHECK_LINE.fullmatch(line)):
        name, depth = entry[2].lower(), len(entry[1])
        value = _as_yaml(entry[3] or "", is_list=name in ("files", "path"))
        line = f"{entry[1]}{name}: {value}"
    elif (item := _ITEM_LINE.fullmatch(line)) and (key == "examples" or item[1][0] in "*!"):
        depth = line.index("-")
        value = item[1] if _BLOCK.fullmatch(item[1]) else _quote(item[1])
        line = f"{line[:depth]}- {value}"
    else:
        return line, None
    return line, depth if _BLOCK.fullmatch(value) else None


def _as_yaml(value: str, is_list: bool) -> str:
    if _QUOTED_VALUE.fullmatch(value):
        return _quote(value)
    bare = _COMMENT.sub("", value).strip()
    if not bare or _BLOCK.fullmatch(bare):
        return bare
    if not is_list:
        # Plain text may go on in the next line, which quotes would prevent.
        is_plain = bare[0].isalnum() and not re.search(r":(\s|$)| #", bare)
        return bare if is_plain or (bare[0] in "\"'" and bare[0] not in bare[1:]) else _quote(bare)
    if bare.startswith("[") and bare.endswith("]"):
        bare = bare[1:-1]
    elif bare.count("[") > bare.count("]"):
        return bare  # The list goes on in the next line.
    return f"[{', '.join(map(_quote, split_list(bare)))}]"


def _quote(value: str) -> str:
    value = value.strip()
    if quoted := _QUOTED_VALUE.fullmatch(value):
        return quoted[1]
    return json.dumps(value.strip("\u201c\u201d\u2018\u2019"), ensure_ascii=False)
