"""General knowledge of software topics, which joins a prompt to a rule that shares no word with it.

Each table in vocabulary/ is a topic, with comma-separated phrases:

names      what a rule about it calls it
ambiguous  names that are also everyday words
files      endings, file names and folders that belong to it
strong     any one makes the topic likely
weak       it takes two or three
"""

import functools
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from flowrail.rules.ranking.terms import terms_of, tokens, words

Phrase = tuple[str, ...]

MAX_PHRASE_WORDS = 6
NAME, STRONG, FILE, WEAK = "name", "strong", "file", "weak"

_PATH = re.compile(r"[\w./-]*[./][\w./-]+|\w+file\b", re.ASCII)


class Phrases:
    """Finds phrases in time that grows with the text alone."""

    def __init__(self) -> None:
        self.meanings: defaultdict[Phrase, dict[str, str]] = defaultdict(dict)
        """The kind of clue that a phrase is, for each of its topics."""
        self._starts: set[Phrase] = set()

    def add(self, text: str, topic: str, kind: str) -> None:
        for phrase in spellings(text, is_exact=kind != WEAK):
            self.meanings[phrase].setdefault(topic, kind)
            self._starts.update(phrase[:length] for length in range(1, len(phrase)))

    def found_in(self, text: str) -> list[Phrase]:
        written = tokens(text)
        stems = tuple(terms_of(token)[0] for token in written)
        found: list[Phrase] = [(f"={token.lower()}",) for token in written]
        for start in range(len(stems)):
            for end in range(start + 1, len(stems) + 1):
                found.append(phrase := stems[start:end])
                if phrase not in self._starts:
                    break
        return [phrase for phrase in dict.fromkeys(found) if phrase in self.meanings]


def spellings(text: str, is_exact: bool) -> list[Phrase]:
    """A word whose stem is an everyday one has to be spelled out: `localization` is not `local`."""
    written = tokens(text)[:MAX_PHRASE_WORDS]
    stems = tuple(terms_of(token)[0] for token in written)
    if is_exact and len(stems) == 1 and (stems[0] in words().common or len(stems[0]) < 4):
        return [(f"={written[0].lower()}{ending}",) for ending in ("", "s")]
    return [stems] if stems else []


@functools.cache
def _tables() -> dict[str, dict[str, str]]:
    files = sorted(Path(__file__).with_name("vocabulary").glob("*.toml"))
    tables = (tomllib.loads(file.read_text(encoding="utf-8")) for file in files)
    return {topic: entry for table in tables for topic, entry in table.items()}


def listed(topic: str, key: str) -> list[str]:
    return [item for part in _tables()[topic].get(key, "").split(",") if (item := part.strip())]


@functools.cache
def _names() -> Phrases:
    names = Phrases()
    for topic in _tables():
        for name in listed(topic, "names"):
            names.add(name, topic, NAME)
    return names


@functools.cache
def _files() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for topic in _tables():
        for name in listed(topic, "files"):
            found.setdefault(name, []).append(topic)
    return found


@functools.cache
def topics_by_term() -> dict[str, set[str]]:
    """For the clues of one word that are not everyday ones."""
    found: dict[str, set[str]] = {}
    for topic in _tables():
        for text in (text for key in ("names", "strong", "weak") for text in listed(topic, key)):
            if " " not in text and len(written := tokens(text)) == 1:
                found.setdefault(terms_of(written[0])[0], set()).add(topic)
    return {term: topics for term, topics in found.items() if term not in words().common}


@functools.cache
def everyday_names() -> dict[str, str]:
    """Stems such as `go` and `make`, each with the topic that it may also name."""
    names = ((t, tokens(name)) for t in _tables() for name in listed(t, "ambiguous"))
    found = {terms_of(name[0])[0]: t for t, name in names if name == [t]}
    return {term: topic for term, topic in found.items() if term in words().common}


def topics_named(text: str) -> list[str]:
    names = _names()
    found = (topic for phrase in names.found_in(text) for topic in names.meanings[phrase])
    return list(dict.fromkeys(found))


def topics_of_path(path: str) -> list[str]:
    *folders, name = path.lower().rstrip(".").split("/")
    endings = [name[at:] for at, letter in enumerate(name) if letter == "."]
    places = ["/".join(folders[at : at + n]) + "/" for at in range(len(folders)) for n in (1, 2)]
    files = _files()
    return [topic for key in (name, *endings, *places) for topic in files.get(key, ())]


def _may_be_path(word: str) -> bool:
    return not word.isalpha() or word.endswith("file")


def paths_in(text: str) -> Iterable[str]:
    return dict.fromkeys(
        found
        for word in text.split()
        if len(word) < 200 and _may_be_path(word)
        for found in _PATH.findall(word)
    )


def clues_for(topics: Sequence[str]) -> Phrases:
    clues = Phrases()
    for topic in topics:
        ambiguous = listed(topic, "ambiguous")
        for kind, key in (NAME, "names"), (STRONG, "strong"), (WEAK, "weak"):
            for text in listed(topic, key):
                clues.add(text, topic, WEAK if text in ambiguous else kind)
    return clues
