"""A rule as the agent reads it: one block, or several where it would not fit in one."""

import functools

from flowrail.rules.rule import Rule

# Leaves room under the host's cap for a heading and a short note.
PART_SIZE = 9_000


def size(text: str) -> int:
    """The host counts UTF-16 units, so an emoji is two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def part_count(rule: Rule) -> int:
    return len(_parts(rule.body))


def block(rule: Rule, index: int, replaces_earlier: bool) -> str:
    parts = _parts(rule.body)
    # Only its first block says "Dynamic Rule [name]", so that the phrase marks one delivery.
    heading = f"{'Rule' if rule.always or index else 'Dynamic Rule'} [{rule.name}]"
    if replaces_earlier:
        heading += " (edited; this replaces the earlier text)"
    if len(parts) > 1:
        heading += f" (part {index + 1} of {len(parts)})"
    return f"{heading}\n{parts[index]}"


@functools.lru_cache(maxsize=2048)
def _parts(body: str) -> tuple[str, ...]:
    parts = []
    while size(body[: PART_SIZE + 1]) > PART_SIZE:
        end = PART_SIZE
        while (excess := size(body[:end]) - PART_SIZE) > 0:
            end -= (excess + 1) // 2
        breaks = (body.rfind(gap, end // 2, end) for gap in ("\n\n", "\n", " "))
        end = next((at for at in breaks if at > 0), end)
        parts.append(body[:end])
        body = body[end:].lstrip("\n")
    return (*parts, body)
