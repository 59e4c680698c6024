"""Regular expressions that users write. The `regex` library can be given a time limit."""

import functools
import math
import re
from typing import TYPE_CHECKING

from flowrail.errors import FlowError

if TYPE_CHECKING:
    from regex import Pattern

# The library unrolls counted repeats as it compiles, where no time-out applies.
MAX_REPEATS = 100_000
MAX_SECONDS = 0.2


@functools.lru_cache(maxsize=4096)
def compiled(expression: str) -> "Pattern[str]":
    """`^` and `$` match at each line."""
    import regex

    return regex.compile(expression, regex.MULTILINE)


def search(expression: str, text: str) -> bool:
    try:
        return bool(compiled(expression).search(text, timeout=MAX_SECONDS))
    except TimeoutError:
        raise FlowError(f"the expression `{expression}` takes too long") from None


def verify_regex(expression: str) -> None:
    import regex

    if "\b" in expression:
        raise FlowError(r"In double quotes `\b` is a backspace. Use single quotes, or `\\b`.")
    counts = re.findall(r"(\)?)\s*\{(\d+)", expression)
    of_groups = math.prod(max(1, int(number[:9])) for group, number in counts if group)
    of_others = max((int(number[:9]) for group, number in counts if not group), default=1)
    if of_groups * max(1, of_others) > MAX_REPEATS:
        raise FlowError(f"Its counted repeats multiply to over {MAX_REPEATS:,}.")
    try:
        compiled(expression)
    except (regex.error, RecursionError) as error:
        raise FlowError(f"The regex is not valid: {error}.") from None
