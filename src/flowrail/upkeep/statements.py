"""A rule's text, sentence by sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from flowrail.rules.outline import lines_of
from flowrail.rules.rule import Rule

_NEW_BLOCK = re.compile(r"\s*(?:[-*+>]\s|\d+[.)]\s|[#|]|<!--)")
_MARKUP = re.compile(r"^\s*(?:>\s*)*(?:[-*+]|\d+[.)])?\s*(?:\[[ x]\]\s*)?|\*\*|__")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|\u201c[^\u201d]*\u201d")


class Statement(NamedTuple):
    rule: Rule
    line: int
    text: str
    heading: str

    @property
    def own_words(self) -> str:
        """Without what it only quotes."""
        return _QUOTED.sub("…", self.text)

    @property
    def is_prose(self) -> bool:
        return self.line >= self.rule.first_line and not self.text.startswith(("#", "|"))


def statements_of(rule: Rule) -> Iterator[Statement]:
    if rule.relevance not in rule.body:
        yield Statement(rule, 1, rule.relevance, "")
    heading = ""
    for number, paragraph in _paragraphs(rule):
        heading = paragraph if paragraph.startswith("#") else heading
        for sentence in _SENTENCE_END.split(paragraph):
            yield Statement(rule, number, " ".join(sentence.split()), heading)


def _paragraphs(rule: Rule) -> Iterator[tuple[int, str]]:
    """A line that only wraps a sentence joins the one before it."""
    start, text = 0, ""
    for number, (line, is_code, _) in enumerate(lines_of(rule.body), rule.first_line):
        words = "" if is_code else _MARKUP.sub("", line).strip()
        wraps = words[:1].islower() and not _NEW_BLOCK.match(line) and not text.startswith("#")
        if text and not wraps:
            yield start, text
        start, text = (start, f"{text} {words}") if text and wraps else (number, words)
    if text:
        yield start, text
