"""What one rule is about: its terms, and its topics."""

import functools
import math
from array import array
from collections import Counter, defaultdict
from typing import NamedTuple

from flowrail.rules.outline import title_of
from flowrail.rules.ranking.terms import code_of, telling_terms, terms_of, tokens, words
from flowrail.rules.ranking.topics import (
    clues_for,
    paths_in,
    topics_by_term,
    topics_named,
    topics_of_path,
)
from flowrail.rules.rule import Rule

# BM25, with the length of a usual rule in place of the catalog's own average.
_SATURATION, _LENGTH_SHARE, _USUAL_WORDS, _LEAST_WORDS = 1.2, 0.9, 1000, 200
_HEAD_WEIGHT = 0.9
_TELLING_SUPPORT = 4
_IN_NAME, _IN_DESCRIPTION, _IN_PATTERNS, _IN_TEXT = 1.0, 0.7, 0.3, 0.6


class Profile(NamedTuple):
    terms: "array[int]"
    """Their codes."""
    weights: "array[float]"
    topics: dict[str, float]


@functools.lru_cache(maxsize=2048)
def profile_of(rule: Rule) -> Profile:
    counts: Counter[str] = Counter()
    for token, times in Counter(tokens(rule.body)).items():
        for term in terms_of(token):
            counts[term] += times
    length = max(counts.total(), _LEAST_WORDS) / _USUAL_WORDS
    damping = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * length)
    weights = {term: times / (times + damping) for term, times in counts.items()}
    name = rule.label.replace("_", " ")
    head = telling_terms(f"{name} {rule.relevance} {title_of(rule.body)[:100]}")
    weights |= dict.fromkeys(head, _HEAD_WEIGHT)
    counts.update(head * 3)

    support = _support(counts)
    topics = _stated_topics(rule, name, support)
    leading = {t: support[t] ** 2 for t in sorted(support, key=lambda t: (-support[t], t))[:6]}
    for topic, amount in leading.items():
        topics[topic] = topics.get(topic, 0) + _IN_TEXT * amount / max(9, sum(leading.values()))
    return Profile(array("I", map(code_of, weights)), array("f", weights.values()), topics)


def _support(counts: Counter[str]) -> dict[str, float]:
    """How much of each topic's vocabulary a rule uses."""
    known, support = topics_by_term(), defaultdict[str, float](float)
    for term in filter(known.__contains__, counts):
        for topic in known[term]:
            support[topic] += math.log1p(counts[term]) / len(known[term])
    return support


def _stated_topics(rule: Rule, name: str, support: dict[str, float]) -> dict[str, float]:
    """A rule with several topics is about each of them only in part."""
    named, described = topics_named(name), topics_named(rule.relevance)
    filed = dict.fromkeys(topic for pattern in rule.patterns for topic in topics_of_path(pattern))
    weights = dict.fromkeys([*named, *described, *filed], 0.0)
    for topic in named:
        weights[topic] += _IN_NAME
    for position, topic in enumerate(described):
        weights[topic] += _IN_DESCRIPTION / (1 + 0.3 * position)
    for topic in filed:
        weights[topic] += _IN_PATTERNS / len(filed)
    # A word of a name may be there by chance, so a text that says enough has to bear it out.
    if (most := max(support.values(), default=0)) > _TELLING_SUPPORT:
        for topic in weights.keys() - ({*named} & {*described}):
            weights[topic] *= min(1, support.get(topic, 0) / (0.4 * most)) ** 2
    length = max(_IN_DESCRIPTION, math.hypot(*weights.values()))
    return {topic: weight / length for topic, weight in weights.items()}


def shared_clues(rule: Rule, text: str) -> list[str]:
    """For a person: the rule's topics that the text suggests, and the words they share."""
    profile = profile_of(rule)
    clues = clues_for([topic for topic, weight in profile.topics.items() if weight > 0.2])
    topics = [topic for phrase in clues.found_in(text) for topic in clues.meanings[phrase]]
    topics += [t for path in paths_in(text) for t in topics_of_path(path) if t in profile.topics]
    own = set(profile.terms)
    shared = {term for term in telling_terms(text) if code_of(term) in own}
    written = [token.lower() for token in tokens(text) if shared.intersection(terms_of(token))]
    written.sort(key=lambda word: terms_of(word)[0] in words().common)
    return list(
        dict.fromkeys([*(f"topic {topic}" for topic in topics), *(f'"{w}"' for w in written)])
    )
