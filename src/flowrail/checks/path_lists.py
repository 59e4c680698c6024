"""A setting that names paths."""

from dataclasses import dataclass
from functools import cached_property

from flowrail.errors import FlowError
from flowrail.globs import Glob, best_match, compile_pattern

MAX_SECONDS = 0.2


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
        return any(_search(text, s) for text in self.expressions for s in (place, f"/{place}"))


def _search(expression: str, text: str) -> bool:
    import regex

    try:
        return bool(regex.search(expression, text, timeout=MAX_SECONDS))
    except TimeoutError:
        raise FlowError(f"the expression `{expression}` takes too long") from None
