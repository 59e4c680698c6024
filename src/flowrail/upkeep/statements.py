"""A rule's prose, sentence by sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from flowrail.rules.outline import lines_of
from flowrail.rules.rule import Rule

_MARKUP = re.compile(r"^\s*(?:>\s*)*(?:[-*+]|\d+[.)])?\s*(?:\[[ x]\]\s*)?|\*\*|__")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|\u201c[^\u201d]*\u201d")


class Statement(NamedTuple):
    rule: Rule
    line: int
    text: str

    @property
    def own_words(self) -> str:
        """Without what it only quotes."""
        return _QUOTED.sub("…", self.text)


def statements_of(rule: Rule) -> Iterator[Statement]:
    for number, (line, is_code) in enumerate(lines_of(rule.body), rule.first_line):
        if not is_code and not line.lstrip().startswith(("#", "|")):
            sentences = _SENTENCE_END.split(_MARKUP.sub("", line).strip())
            yield from (Statement(rule, number, text) for text in sentences if text)
