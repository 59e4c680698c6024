"""The rules in force, and the indexes that select among them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from flowrail.caching import Cache
from flowrail.errors import Problem
from flowrail.rules.keywords import KeywordIndex
from flowrail.rules.rule import Rule
from flowrail.text import fingerprint

if TYPE_CHECKING:
    from flowrail.rules.ranking.ranker import Ranker


@dataclass(frozen=True)
class Catalog:
    rules: dict[str, Rule]
    problems: tuple[Problem, ...]
    is_shipped: bool
    shadowed: tuple[tuple[Rule, Rule], ...] = ()
    """Each rule that lost its name, with the one that has it."""
    notes: dict[str, Rule] = field(default_factory=dict)
    """Kept apart, so that none takes a rule's place or causes a model call."""
    cache: Cache = field(default_factory=Cache)

    def named(self, name: str) -> Rule | None:
        return self.rules.get(name) or self.notes.get(name)

    @cached_property
    def always(self) -> list[Rule]:
        return [rule for rule in self.rules.values() if rule.always]

    @cached_property
    def dynamic(self) -> list[Rule]:
        return [rule for rule in self.rules.values() if not rule.always]

    @cached_property
    def enforcing(self) -> list[Rule]:
        return [rule for rule in self.rules.values() if rule.checks]

    @cached_property
    def rankable(self) -> list[Rule]:
        return [rule for rule in self.dynamic if rule.relevance]

    @cached_property
    def ranker(self) -> Ranker:
        from flowrail.rules.ranking.ranker import Ranker

        return Ranker(self.rankable, self.cache, "rule-index")

    @cached_property
    def note_ranker(self) -> Ranker:
        from flowrail.rules.ranking.ranker import Ranker

        return Ranker(list(self.notes.values()), self.cache, "note-index")

    @cached_property
    def by_keyword(self) -> dict[str, list[Rule]]:
        found: dict[str, list[Rule]] = {}
        for rule in self.dynamic:
            for keyword in rule.keywords:
                found.setdefault(keyword, []).append(rule)
        return found

    @cached_property
    def keywords_version(self) -> str:
        return fingerprint(repr([(rule.name, rule.keywords) for rule in self.dynamic]))

    @cached_property
    def keywords(self) -> KeywordIndex:
        return self.cache.get(
            "keywords", self.keywords_version, lambda: KeywordIndex(self.by_keyword)
        )

    @cached_property
    def by_landmark(self) -> dict[str, list[Rule]]:
        """A path can match a rule's patterns only if it holds one of the rule's landmarks."""
        found: dict[str, list[Rule]] = {}
        for rule in self.dynamic:
            for landmark in dict.fromkeys(glob.landmark for glob in rule.globs if glob.includes):
                found.setdefault(landmark, []).append(rule)
        return found
