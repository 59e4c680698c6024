"""A setting that names paths."""

from dataclasses import dataclass
from functools import cached_property

from flowrail.expressions import search
from flowrail.globs import Glob, best_match, compile_pattern


@dataclass(frozen=True)
class PathList:
    patterns: tuple[str, ...] = ()
    expressions: tuple[str, ...] = ()
    """Regular expressions, which only guards.config.json has."""

    def __bool__(self) -> bool:
        return bool(self.patterns or self.expressions)

    @cached_property
    def globs(self) -> list[Glob]:
        return [glob for pattern in self.patterns for glob in compile_pattern(pattern)]

    def holds(self, place: str) -> bool:
        if best_match(self.globs, place):
            return True
        return any(search(text, s) for text in self.expressions for s in (place, f"/{place}"))
