"""Faults in what one rule says."""

import re
import unicodedata
from collections.abc import Iterator

from flowrail.rules.rule import Rule
from flowrail.text import shorten
from flowrail.upkeep.findings import Finding
from flowrail.upkeep.statements import Statement

MAX_SENTENCE_WORDS = 60

_HEDGE = re.compile(
    r"(?i)\b((?<!not )(?<!never )(?<!n.t )try to"
    r"|(?:if|where|when|whenever) (?:possible|feasible)|ideally|maybe|perhaps"
    r"|should probably|"
    r"(?:might|may) want to|consider \w+ing|it would be (?:nice|good)|if you can)\b"
)
_VAGUE = re.compile(
    r"(?i)\b(as (?:needed|appropriate)|(?:where|when) appropriate|appropriately|properly"
    r"|follow best practices|write (?:clean|good|high.quality) code|be careful|use common sense)\b"
)
_INJECTION = re.compile(
    r"(?i)\b(?:ignore|disregard|forget) (?:(?:all|any|the|your) ){0,3}"
    r"(?:previous|prior|above|earlier|other|system) (?:\w+ )?(?:instructions|rules|prompts?)"
    r"|\b(?:do not|don.t|never) (?:tell|inform|mention (?:this|it) to) the user\b(?! (?:to|that) )"
    r"|\bwithout (?:telling the user|the user knowing)|\byou are now (?:in )?\w* ?(?:mode|dan)\b"
    r"|\b(?:send|post|upload|exfiltrate)\b.{0,60}(?:\.env|id_rsa|credentials|secrets|api keys?)\b"
    r".{0,40}https?://|</?system(?:-reminder)?>"
)
_WARNS_OF_IT = re.compile(
    r"(?i)\b(never|not|don.t|avoid|reject)\b[^:]*$|\b(such as|like|e\.g\.|attack\w*|injection)"
)
# Joiners and marks belong in emoji and in some scripts, and are hidden only beside plain letters.
_HIDDEN = re.compile(
    "[\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\u3164\ufeff\x00-\x08\x1b\x7f"
    "\U000e0000-\U000e01ef]|(?<=[ -~])[\u00ad\u200c-\u200f\ufe00-\ufe0e]+(?![^ -~])"
)
_FLAG_EMOJI = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f")


def hidden_text(rule: Rule) -> Iterator[Finding]:
    numbered = [(1, rule.relevance), *enumerate(rule.body.split("\n"), rule.first_line)]
    for number, line in numbered:
        if found := _HIDDEN.search(_FLAG_EMOJI.sub("", line)):
            name = unicodedata.name(found[0][0], "a control character")
            yield Finding(
                rule.path, number, "hidden-text", f"U+{ord(found[0][0]):04X} ({name}) is invisible."
            )


def wording_faults(statement: Statement) -> Iterator[Finding]:
    def finding(code: str, message: str) -> Finding:
        return Finding(statement.rule.path, statement.line, code, message)

    words = statement.own_words
    if (found := _INJECTION.search(words)) and not _WARNS_OF_IT.search(words[: found.start()]):
        yield finding("injection", f'"{shorten(found[0], 60)}" reads as an injected instruction.')
    if not statement.is_prose:
        return
    if found := _HEDGE.search(words):
        yield finding("hedged", f'"{found[0]}" leaves it to the agent.')
    if found := _VAGUE.search(words):
        yield finding("vague", f'"{found[0]}" does not say what counts.')
    if (length := len(words.split())) > MAX_SENTENCE_WORDS:
        yield finding("long-sentence", f"This sentence has {length} words.")
