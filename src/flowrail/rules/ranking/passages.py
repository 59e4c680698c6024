"""Which sections of one rule match the work."""

import functools
import math
from collections import Counter
from typing import NamedTuple

from flowrail.rules.ranking.terms import telling_terms, words

_TITLE_WEIGHT = 3
_COMMON_WEIGHT = 0.4

Pieces = tuple[tuple[str, str], ...]


class PassageScore(NamedTuple):
    total: float
    is_named: bool
    """Its heading has an uncommon word of the work, which most other sections lack."""


def passage_scores(pieces: Pieces, about: str) -> list[PassageScore]:
    wanted, common = set(telling_terms(about)), words().common
    matches = [(wanted & title, wanted & text) for title, text in _terms(pieces)]
    holders = Counter(term for _, text in matches for term in text)
    weights = {
        term: math.log((len(pieces) + 1) / count) * (_COMMON_WEIGHT if term in common else 1)
        for term, count in holders.items()
    }
    return [
        PassageScore(
            sum(weights[term] * (_TITLE_WEIGHT if term in title else 1) for term in text),
            any(term not in common and holders[term] <= len(pieces) / 2 for term in title),
        )
        for title, text in matches
    ]


@functools.lru_cache(maxsize=32)
def _terms(pieces: Pieces) -> list[tuple[set[str], set[str]]]:
    return [({*telling_terms(title)}, {*telling_terms(text)}) for title, text in pieces]
