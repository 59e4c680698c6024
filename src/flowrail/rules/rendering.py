"""A rule as the agent reads it: one block, or several where it would not fit in one."""

from collections.abc import Sequence

from flowrail.rules.pieces import pieces_of
from flowrail.rules.rule import Rule
from flowrail.text import shorten

_POINTER_LENGTH = 400


def block(rule: Rule, pieces: Sequence[int], earlier: Sequence[int], replaces: bool) -> str:
    """Only a rule's first block says "Dynamic Rule [name]", so the phrase marks one delivery."""
    heading = f"{'Rule' if rule.always or earlier else 'Dynamic Rule'} [{rule.label}]"
    if rule.is_note:
        heading = f"Note [{rule.label}] (from the team's memory, and not a rule)"
    if rule.scope:
        heading += f" (for {rule.scope})"
    if replaces:
        heading += " (edited; this replaces the earlier text)"
    everything = pieces_of(rule.body)
    if len(pieces) == len(everything):
        return f"{heading}\n{rule.body}"
    text = "".join(everything[at].text for at in pieces).strip()
    rest = [piece.title for at, piece in enumerate(everything) if at not in (*pieces, *earlier)]
    if rest:
        titles = ", ".join(dict.fromkeys(filter(None, rest)))
        text += (
            f"\n[{shorten(f'The rest is in {rule.path}: {titles}', _POINTER_LENGTH).strip(': ')}]"
        )
    return f"{heading} ({'continued' if earlier else 'in part'})\n{text}"


def pointer(rule: Rule) -> str:
    return f"- {shorten(rule.path, 200)}: {shorten(rule.relevance, 120)}".rstrip(": ")
