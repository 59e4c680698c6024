"""Rules that repeat or contradict each other. Statements meet through an index, not in pairs."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from flowrail.rules.ranking.terms import terms_of, tokens
from flowrail.rules.rule import Rule
from flowrail.text import shorten
from flowrail.upkeep.findings import Finding
from flowrail.upkeep.statements import Statement

MIN_WORDS_OF_A_REPEAT = 5
SHARE_OF_A_COPY = 0.8
# A sentence that stands in more places than this is boilerplate, and is compared with only these.
MAX_PLACES = 20

_NEGATIONS = {
    "never",
    "not",
    *("dont", "mustnt", "shouldnt", "cannot"),
    "no",
    "avoid",
    "forbid",
    "forbidden",
    "ban",
    "disable",
    "false",
}
_NO_CONTENT = _NEGATIONS | {
    *("always", "must", "should", "shall", "do", "use", "using", "used", "prefer", "require"),
    *("required", "enable", "true", "allowed", "you", "we", "the", "a", "an", "be", "is", "are"),
    *("for", "in", "to", "of", "with", "all", "any", "every", "only", "please"),
}
_RIVALS = {"spaces": "tabs", "double": "single", "relative": "absolute"}
_DIRECTIVE = re.compile(
    r"(?i)\b(always|never|must|should|do not|don.t|no |avoid|use|prefer|require|forbid"
    r"|enable|disable|indent)"
)
_PREFERENCE = re.compile(
    r"(?i)\b(?:prefer|use|favou?r) (.{1,60}?),? (?:over|instead of|rather than|not) ([^.,;(]{1,60})"
)

Claim = tuple[frozenset[str], ...]


def duplicates(statements: Sequence[Statement]) -> Iterator[Finding]:
    places: defaultdict[str, list[Statement]] = defaultdict(list)
    for statement in statements:
        if len(words := re.findall(r"\w+", statement.text.lower())) >= MIN_WORDS_OF_A_REPEAT:
            places[" ".join(words)].append(statement)
    sizes = Counter(rule for found in places.values() for rule in {s.rule for s in found})
    shared: Counter[tuple[Rule, Rule]] = Counter()
    for found in places.values():
        rules = list(dict.fromkeys(statement.rule for statement in found))
        shared.update(
            (one, other) for n, other in enumerate(rules) for one in rules[: min(n, MAX_PLACES)]
        )
    copies: dict[Rule, Rule] = {}
    for (one, other), number in shared.items():
        if one.scope == other.scope and number >= SHARE_OF_A_COPY * max(sizes[one], sizes[other]):
            copies.setdefault(other, one)
    for copy, original in copies.items():
        yield Finding(
            copy.path, copy.first_line, "duplicate", f"It says what {original.path} says."
        )
    for first, *later in places.values():
        for repeat in later:
            if repeat.rule not in copies and (first.rule.always or first.rule is repeat.rule):
                where = f"{first.rule.path}:{first.line}"
                yield Finding(
                    repeat.rule.path, repeat.line, "duplicate", f"{where} says this already."
                )


def contradictions(statements: Sequence[Statement]) -> Iterator[Finding]:
    seen: defaultdict[tuple[Claim, bool], list[Statement]] = defaultdict(list)
    for statement in statements:
        for claim, stance in _claims(statement.text):
            for other in seen[claim, not stance]:
                if _are_read_together(statement, other):
                    message = f'{other.rule.path}:{other.line} says "{shorten(other.text, 70)}"'
                    yield Finding(statement.rule.path, statement.line, "contradiction", message)
                    break
            if len(seen[claim, stance]) < MAX_PLACES:
                seen[claim, stance].append(statement)


def _claims(text: str) -> Iterator[tuple[Claim, bool]]:
    """What a statement is about, and whether it is for that or against."""
    if not _DIRECTIVE.search(text):
        return
    if found := _PREFERENCE.search(text):
        chosen, other = map(_content, found.groups())
        if chosen != other:
            yield tuple(sorted([chosen, other], key=sorted)), sorted(chosen) < sorted(other)
        return
    words = [token.lower() for token in tokens(text)]
    turns = sum(word in _NEGATIONS or word in _RIVALS for word in words)
    if content := _content(" ".join(_RIVALS.get(word, word) for word in words)):
        yield (content,), turns % 2 == 0


def _content(text: str) -> frozenset[str]:
    return frozenset(terms_of(t.lower())[0] for t in tokens(text) if t.lower() not in _NO_CONTENT)


def _are_read_together(first: Statement, second: Statement) -> bool:
    one, other = first.rule, second.rule
    if one is other:
        return first.heading == second.heading
    is_shared = not _signals(one).isdisjoint(_signals(other))
    return one.always or other.always or (one.scope == other.scope and is_shared)


def _signals(rule: Rule) -> set[str]:
    """Patterns with one ending are taken to meet."""
    patterns = rule.patterns if rule.globs else ()
    endings = {f"*{posixpath.splitext(pattern)[1]}" for pattern in patterns} - {"*"}
    return {*rule.keywords, *patterns, *endings}
