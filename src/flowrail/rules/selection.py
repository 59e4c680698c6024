"""Which dynamic rules a piece of work calls for."""

from collections.abc import Iterable
from typing import TypedDict

from flowrail.globs import best_match
from flowrail.rules.catalog import Catalog

# When not everything fits, a path beats a keyword, which beats a model's guess and a catch-all.
_PATTERN, _KEYWORD, _RELEVANCE, _CATCH_ALL = 3000, 2000, 1000, 0


class Pick(TypedDict):
    specificity: int
    why: str


Selection = dict[str, Pick]


def by_paths(catalog: Catalog, paths: Iterable[str]) -> Selection:
    selection: Selection = {}
    for path in paths:
        if path.startswith("../"):
            continue
        for rule in catalog.dynamic:
            if rule.globs and (glob := best_match(rule.globs, path)):
                specificity = _PATTERN + glob.specificity if glob.specificity else _CATCH_ALL
                merge(selection, {rule.name: Pick(specificity=specificity, why=f"path {path}")})
    return selection


def by_keywords(catalog: Catalog, text: str) -> Selection:
    selection: Selection = {}
    for keyword in sorted(catalog.keywords.found_in(text)):
        pick = Pick(specificity=_KEYWORD + len(keyword), why=f'keyword "{keyword}"')
        merge(selection, {rule.name: pick for rule in catalog.by_keyword[keyword]})
    return selection


def by_model(names: Iterable[str]) -> Selection:
    return {name: Pick(specificity=_RELEVANCE, why="relevance pass") for name in names}


def merge(selection: Selection, more: Selection) -> None:
    """Add picks, keeping the most specific reason for each rule."""
    for name, pick in more.items():
        if name not in selection or pick["specificity"] > selection[name]["specificity"]:
            selection[name] = pick
