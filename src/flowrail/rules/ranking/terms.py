"""From text to the terms that it is compared by."""

import functools
import re
import tomllib
import zlib
from pathlib import Path
from typing import NamedTuple

import Stemmer

from flowrail.rules.keywords import UNSPACED, fold, split_identifier

_TOKEN = re.compile(rf"(?<!\w)\.net\b|[{UNSPACED}]+|[^\W{UNSPACED}]+(?:(?:\+\+|#)(?!\w))?", re.I)
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]")
_APOSTROPHE = re.compile(r"(?<=\w)['\u2019](?=[a-z]{1,2}\b)")


class Words(NamedTuple):
    empty: frozenset[str]
    common: frozenset[str]


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(_APOSTROPHE.sub("", text))


@functools.lru_cache(maxsize=10_000)
def terms_of(token: str) -> tuple[str, ...]:
    """Its stem, and those of an identifier's parts. Text without spaces gives its letter pairs."""
    if token.isascii() and token.isalpha() and token[1:] == token[1:].lower():
        return (_stem(token.lower()),)
    if _UNSPACED_RUN.match(token):
        return tuple(token[at : at + 2] for at in range(max(len(token) - 1, 1)))
    parts = fold(split_identifier(token)).replace("_", " ").split()
    return tuple(dict.fromkeys(map(_stem, [fold(token), *parts])))


def telling_terms(text: str) -> list[str]:
    """Each once, without the words that say nothing."""
    empty = words().empty
    found = (
        t
        for token in dict.fromkeys(tokens(text))
        if token.lower() not in empty
        for t in terms_of(token)
    )
    return [t for t in dict.fromkeys(found) if len(t) > 1 and not t.isdigit() and t not in empty]


def code_of(term: str) -> int:
    """It stands for the term in an index, in far less memory. Clashes are very rare."""
    return zlib.crc32(term.encode(errors="surrogatepass"))


def share_of_a_word(term: str) -> float:
    """Most pairs of letters in text without spaces straddle two words, or are grammar."""
    return 0.25 if _UNSPACED_RUN.match(term) else 1


@functools.cache
def words() -> Words:
    lists = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
    return Words(frozenset(lists["empty"].split()), frozenset(map(_stem, lists["common"].split())))


def _stem(word: str) -> str:
    return str(_stemmer().stemWord(word))


@functools.cache
def _stemmer() -> Stemmer.Stemmer:
    return Stemmer.Stemmer("english", 0)
