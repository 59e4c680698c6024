"""Terms that the background model writes once for each version of a rule."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from flowrail.storage import locked, replace_text
from flowrail.watching import Watch

if TYPE_CHECKING:
    from flowrail.rules.ranking.topics import Phrases

MAX_VERSIONS = 3_000


class Triggers:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._latest: tuple[Watch, Phrases] | None = None

    def by_version(self) -> dict[str, list[str]]:
        with suppress(OSError, ValueError, TypeError):
            return {**json.loads(self._path.read_bytes())}
        return {}

    def add(self, terms: Mapping[str, Iterable[str]]) -> None:
        with locked(self._path.with_suffix(".lock")):
            known = self.by_version() | {version: list(found) for version, found in terms.items()}
            replace_text(self._path, json.dumps(dict(list(known.items())[-MAX_VERSIONS:])))

    def phrases(self) -> "Phrases":
        from flowrail.rules.ranking.topics import STRONG, Phrases

        if not (self._latest and self._latest[0].is_unchanged()):
            watch, phrases = Watch(), Phrases()
            watch.add(str(self._path))
            for version, terms in self.by_version().items():
                for term in terms:
                    phrases.add(term, version, STRONG)
            self._latest = watch, phrases
        return self._latest[1]
