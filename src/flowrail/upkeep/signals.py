"""Proposing a topic's signals, from its own words and the project's files."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from flowrail.rules.outline import sections_of
from flowrail.rules.ranking.terms import terms_of, words
from flowrail.rules.ranking.topics import listed, topics_named
from flowrail.text import shorten
from flowrail.upkeep.inventory import Inventory
from flowrail.upkeep.splitting import LABELLED, Topic

MAX_PATTERNS = 6
MAX_KEYWORDS = 8
MAX_TOPICS_WITH_A_KEYWORD = 3

_PATH = re.compile(r"[\w.@-]*(?:/[\w.*@\[\]-]*)+|[\w-]+\.\w{1,5}\b")
_ON_ALL_CODE = re.compile(r"(?i)\b(style|conventions?|standards?|guidelines|naming|code quality)\b")
_ON_PROCESS = re.compile(r"(?i)\b(pull request|pr\b|review|commit|git|contribut|release)")
_ON_TESTS = re.compile(r"(?i)\btest")
_ON_COMMANDS = re.compile(r"(?i)\b(commands?|scripts|set ?up|getting started|quick ?start)\b")
_TEST_FILES = ("*.test.*", "*.spec.*", "test_*.py", "*_test.*", "tests/", "test/", "spec/")
_CODE_ENDINGS = re.compile(
    r"\.(py|tsx?|jsx?|go|rs|java|kt|rb|php|cs|swift|c|cpp|vue|svelte|dart|exs?)"
)


def signals_for(
    topic: Topic, others: Sequence[Topic], inventory: Inventory, scope: str
) -> dict[str, list[str] | str]:
    headings = [section.title for section in sections_of(topic.text) if section.title]
    titles = list(dict.fromkeys([*topic.titles, *headings]))
    relevance = LABELLED.sub("", topic.text) if topic.identifier else "; ".join(titles)
    signals: dict[str, list[str] | str] = {
        "patterns": _patterns(topic, inventory, scope)[:MAX_PATTERNS],
        "keywords": _keywords(topic, others)[:MAX_KEYWORDS],
        "relevance": shorten(relevance, 200),
    }
    return {key: value for key, value in signals.items() if value}


def _patterns(topic: Topic, inventory: Inventory, scope: str) -> list[str]:
    if topic.identifier:
        return topic.scopes
    title = " ".join(topic.titles)
    proposed = [*_TEST_FILES] if _ON_TESTS.search(topic.titles[-1]) else []
    if not proposed and _ON_ALL_CODE.search(title) and not _ON_PROCESS.search(title):
        files = (file for file in inventory.files if file.startswith(scope))
        endings = Counter(
            filter(_CODE_ENDINGS.fullmatch, (posixpath.splitext(f)[1] for f in files))
        )
        proposed += [f"*{ending}" for ending, _ in endings.most_common(3)]
    for name in (name for known in topics_named(title) for name in listed(known, "files")):
        proposed.append(f"*{name}" if name.startswith(".") and "/" not in name else name)
    if not _ON_COMMANDS.search(title):
        proposed += _mentioned(topic.text, inventory, scope)
    matching = (pattern for pattern in proposed if inventory.has_match(pattern, scope))
    return list(dict.fromkeys([*topic.scopes, *matching]))


def _mentioned(text: str, inventory: Inventory, scope: str) -> list[str]:
    """Paths that it names. Where those are many, it is a tour, and not about any one of them."""
    named = dict.fromkeys(path.removeprefix("./").rstrip("./") for path in _PATH.findall(text))
    real = [path for path in named if "/" in path.strip("/") and inventory.has_path(scope + path)]
    return real if len(real) <= 2 * MAX_PATTERNS else []


def _keywords(topic: Topic, others: Sequence[Topic]) -> list[str]:
    tags = (
        re.findall(r"(?<!\S)[@#]([a-z][\w-]+)", topic.text) if LABELLED.search(topic.text) else []
    )
    if topic.identifier:
        return tags
    # A keyword needs no second clue, so only the rare words of its own heading qualify.
    known = words()
    telling = [
        word
        for word in re.findall(r"\w[\w-]*\w", topic.titles[-1].lower())
        if len(word) > 2
        and word not in known.empty
        and terms_of(word)[0] not in known.common
        and sum(word in other.text.lower() for other in others) <= MAX_TOPICS_WITH_A_KEYWORD
    ]
    if _ON_COMMANDS.search(topic.titles[-1]):
        telling += [w for w in ("build", "test", "lint", "install") if w in topic.text.lower()]
    return list(dict.fromkeys([*tags, *telling]))
