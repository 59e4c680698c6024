"""Which dynamic rules a piece of work calls for."""

import re
from collections.abc import Iterable
from typing import TypedDict

from flowrail.globs import best_match
from flowrail.rules.catalog import Catalog
from flowrail.rules.rule import Rule

MAX_NAMED_PATHS = 100

_PATH_LIKE = re.compile(r"[\w\]]/|\w\.[A-Za-z]\w*$")
# When not everything fits, a broken rule comes first, then a path, a keyword and a guess.
_CHECK, _PATTERN, _KEYWORD, _RELEVANCE = 4000, 3000, 2000, 1000


class Pick(TypedDict):
    specificity: int
    why: str


Selection = dict[str, Pick]


def paths_named(text: str) -> list[str]:
    likely = " ".join(word for word in text.split() if "/" in word or "." in word)
    words = dict.fromkeys(w.rstrip(".)?!").lstrip("(@") for w in re.split(r"[ `'\",;:\0]", likely))
    return [word for word in words if len(word) < 500 and _PATH_LIKE.search(word)][:MAX_NAMED_PATHS]


def by_paths(catalog: Catalog, paths: Iterable[str]) -> Selection:
    selection: Selection = {}
    for path in paths:
        if path.startswith("../"):
            continue
        landmarks = filter(path.__contains__, catalog.by_landmark)
        for rule in dict.fromkeys(r for each in landmarks for r in catalog.by_landmark[each]):
            if not path.startswith(rule.scope):
                continue
            if glob := best_match(rule.globs, path.removeprefix(rule.scope) or "."):
                specificity = _PATTERN + len(rule.scope) + glob.specificity
                merge(selection, {rule.name: Pick(specificity=specificity, why=f"path {path}")})
    return selection


def by_keywords(catalog: Catalog, text: str) -> Selection:
    selection: Selection = {}
    for keyword in sorted(catalog.keywords.found_in(text)):
        pick = Pick(specificity=_KEYWORD + len(keyword), why=f'keyword "{keyword}"')
        merge(selection, {rule.name: pick for rule in catalog.by_keyword[keyword]})
    return selection


def by_checks(broken: Iterable[Rule]) -> Selection:
    return {rule.name: Pick(specificity=_CHECK, why="its check fired") for rule in broken}


def by_model(names: Iterable[str]) -> Selection:
    return {name: Pick(specificity=_RELEVANCE, why="relevance pass") for name in names}


def by_rank(scores: Iterable[tuple[str, float]]) -> Selection:
    return {
        name: Pick(specificity=_RELEVANCE + min(round(score * 10), 500), why=f"ranked {score:.1f}")
        for name, score in scores
    }


def is_guess(pick: Pick) -> bool:
    return pick["specificity"] < _KEYWORD


def merge(selection: Selection, more: Selection) -> None:
    """Add picks, keeping the most specific reason for each rule."""
    for name, pick in more.items():
        if name not in selection or pick["specificity"] > selection[name]["specificity"]:
            selection[name] = pick
