"""Which sections of one rule match the work."""

import math
from collections import Counter
from collections.abc import Sequence

from flowrail.rules.ranking.terms import telling_terms, words

_TITLE_WEIGHT = 3
_COMMON_WEIGHT = 0.4


def passage_scores(pieces: Sequence[tuple[str, str]], about: str) -> list[float]:
    wanted, common = set(telling_terms(about)), words().common
    titles = [wanted.intersection(telling_terms(title)) for title, _ in pieces]
    texts = [wanted.intersection(telling_terms(text)) for _, text in pieces]
    holders = Counter(term for found in texts for term in found)
    weights = {
        term: math.log((len(pieces) + 1) / count) * (_COMMON_WEIGHT if term in common else 1)
        for term, count in holders.items()
    }
    return [
        sum(weights[term] * (_TITLE_WEIGHT if term in title else 1) for term in text)
        for title, text in zip(titles, texts, strict=True)
    ]
