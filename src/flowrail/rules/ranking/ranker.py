"""Scoring every rule against a text, and deciding which scores are good enough."""

import heapq
import math
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from flowrail.caching import Cache
from flowrail.rules.ranking import topics
from flowrail.rules.ranking.profiles import profile_of
from flowrail.rules.ranking.terms import code_of, share_of_a_word, telling_terms, words
from flowrail.rules.ranking.topics import Phrases
from flowrail.rules.rule import Rule
from flowrail.text import fingerprint

MAX_TEXT = 2_100
MAX_TERMS = 40
MAX_RESTATED = 6
MAX_PICKS = 3
MAX_RUNNERS_UP = 3

# Rounded from a logistic regression. docs/relevance.md has the method.
_TOPIC_WEIGHT, _WORD_WEIGHT, _TRIGGER_WEIGHT = 5.5, 5.8, 4.5
CONFIDENT, CLOSE = 4.6, 3.6
_NEAR_THE_BEST, _BEYOND_DOUBT = 0.4, 9.0
# How likely one clue makes its topic.
_LIKELIHOOD = {topics.NAME: 0.7, topics.STRONG: 0.85, topics.FILE: 0.6, topics.WEAK: 0.3}
_FROM_ACTIVITY, _LIKELY = 0.35, 0.6
# Rarity is judged as if this many other rules stood beside the team's, so that 5 score like 500.
_IMAGINED_RULES, _SHARE_WITH_COMMON, _SHARE_WITH_RARE = 30, 0.6, 0.03
_RESTATED = 0.7
_STEPS = 255


class Match(NamedTuple):
    rule: Rule
    score: float
    topic: str
    """The one that did most for it, if any did."""


class Ranking(NamedTuple):
    picks: list[Match]
    runners_up: list[Match]


class _Index:
    """All that is worked out from the rules, which it knows by their numbers."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        # Sorted a bucket at a time, since as one list they would take five times the memory.
        buckets = [array("Q") for _ in range(256)]
        self.by_topic: dict[str, list[tuple[int, float]]] = {}
        self.described: dict[str, list[tuple[int, float]]] = {}
        self.topics: list[dict[str, float]] = []
        for number, rule in enumerate(rules):
            profile = profile_of(rule)
            self.topics.append(profile.topics)
            for code, weight in zip(profile.terms, profile.weights, strict=True):
                buckets[code >> 24].append(code << 32 | number << 8 | int(weight * _STEPS))
            for topic, weight in profile.topics.items():
                self.by_topic.setdefault(topic, []).append((number, _TOPIC_WEIGHT * weight))
            terms = telling_terms(rule.relevance)
            for term in terms if 1 < len(terms) <= MAX_RESTATED else ():
                self.described.setdefault(term, []).append((number, 1 / len(terms)))
        self.clues = topics.clues_for(list(self.by_topic))
        self._uses = array("Q", chain.from_iterable(map(sorted, buckets)))

    def uses_of(self, term: str) -> Sequence[int]:
        """In each, the lowest byte is its weight in a rule, and the next three are the rule."""
        start = bisect_left(self._uses, first := code_of(term) << 32)
        return self._uses[start : bisect_left(self._uses, first + (1 << 32), start)]


class Ranker:
    def __init__(self, rules: Sequence[Rule], cache: Cache | None = None, name: str = "") -> None:
        self._rules = rules
        self._total = len(rules) + _IMAGINED_RULES + 1
        self._rarest = math.log(self._total / (1.5 + _IMAGINED_RULES * _SHARE_WITH_RARE))
        self._by_version = {rule.version: number for number, rule in enumerate(rules)}
        key = fingerprint(repr([(rule.label, rule.version, rule.relevance) for rule in rules]))
        self._index = (cache or Cache()).get(name, key, lambda: _Index(rules))

    def rank(
        self, text: str, activity: Iterable[str] = (), triggers: Phrases | None = None
    ) -> Ranking:
        best = self.best(text, MAX_PICKS + MAX_RUNNERS_UP, activity, triggers)
        picks: list[Match] = []
        for match in best[:MAX_PICKS]:
            # A prompt may be about two things. A weaker rule on the same thing is a runner-up.
            is_other = match.score > _BEYOND_DOUBT and all(match.topic != p.topic for p in picks)
            is_level = match.score > best[0].score - _NEAR_THE_BEST
            if match.score > CONFIDENT and (is_other or is_level):
                picks.append(match)
        close = [match for match in best if match.score > CLOSE and match not in picks]
        return Ranking(picks, close[:MAX_RUNNERS_UP])

    def best(
        self, text: str, limit: int, activity: Iterable[str] = (), triggers: Phrases | None = None
    ) -> list[Match]:
        if len(text) > MAX_TEXT:
            # What is asked comes before or after what is pasted.
            text = f"{text[: MAX_TEXT * 2 // 3]}\n{text[-MAX_TEXT // 3 :]}"
        likely, everyday = self._likely_topics(text, activity), topics.everyday_names()
        # "Go ahead" is not about Go, unless something else is.
        unmeant = {term for term, topic in everyday.items() if likely.get(topic, 0) < _LIKELY}
        if not (terms := [term for term in telling_terms(text) if term not in unmeant]):
            return []
        scores = self._word_scores(terms)
        for topic, likelihood in likely.items():
            for number, weight in self._index.by_topic.get(topic, ()):
                scores[number] += likelihood * weight
        for number, share in self._restated(terms).items():
            scores[number] += CONFIDENT * share**2 / math.sqrt(max(1, len(terms) / 8))
        if triggers:
            hits = Counter(
                v for phrase in triggers.found_in(text) for v in triggers.meanings[phrase]
            )
            for version in hits.keys() & self._by_version.keys():
                scores[self._by_version[version]] += _TRIGGER_WEIGHT * (1 - 0.4 ** hits[version])
        numbers = heapq.nlargest(limit, range(len(scores)), key=scores.__getitem__)
        return [Match(self._rules[n], scores[n], self._leading_topic(n, likely)) for n in numbers]

    def _restated(self, terms: list[str]) -> dict[int, float]:
        """A prompt that restates a short description fits, however everyday the words are."""
        shares: defaultdict[int, float] = defaultdict(float)
        for number, share in (
            found for term in terms for found in self._index.described.get(term, ())
        ):
            shares[number] += share
        return {number: share for number, share in shares.items() if share > _RESTATED}

    def _leading_topic(self, number: int, likely: dict[str, float]) -> str:
        own = self._index.topics[number]
        return max(filter(likely.__contains__, own), key=lambda t: own[t] * likely[t], default="")

    def _word_scores(self, terms: list[str]) -> list[float]:
        uses = {term: self._index.uses_of(term) for term in terms}
        rarities = {term: self._rarity(term, len(uses[term])) for term in terms}
        # A long text has more chances to match, and each counts for less.
        length = sum(rarity * share_of_a_word(term) for term, rarity in rarities.items())
        scale = _WORD_WEIGHT / _STEPS / math.sqrt(max(1, length / 2))
        scores = [0.0] * len(self._rules)
        held = [term for term in terms if uses[term]]
        for term in heapq.nlargest(MAX_TERMS, held, rarities.__getitem__):
            factor = rarities[term] * scale
            for packed in uses[term]:
                scores[packed >> 8 & 0xFFFFFF] += factor * (packed & 255)
        return scores

    def _rarity(self, term: str, holders: int) -> float:
        """1 for an uncommon word that one rule has."""
        share = _SHARE_WITH_COMMON if term in words().common else _SHARE_WITH_RARE
        return math.log(self._total / (holders + 0.5 + _IMAGINED_RULES * share)) / self._rarest

    def _likely_topics(self, text: str, activity: Iterable[str]) -> dict[str, float]:
        doubts: defaultdict[str, float] = defaultdict(lambda: 1.0)
        for phrase in self._index.clues.found_in(text):
            meanings = self._index.clues.meanings[phrase]
            for topic, kind in meanings.items():
                shared = math.sqrt(len(meanings)) if kind == topics.WEAK else 1
                doubts[topic] *= 1 - _LIKELIHOOD[kind] / shared
        for topic in {t for path in topics.paths_in(text) for t in topics.topics_of_path(path)}:
            doubts[topic] *= 1 - _LIKELIHOOD[topics.FILE]
        used = (topics.topics_of_path(name) or topics.topics_named(name) for name in activity)
        for topic in set().union(*used):
            doubts[topic] *= 1 - _FROM_ACTIVITY
        return {topic: 1 - doubt for topic, doubt in doubts.items()}
