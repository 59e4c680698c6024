"""A long rule in pieces, and which of them an agent is sent, in which blocks."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from flowrail.rules.outline import sections_of

# Leaves room under the host's cap for a heading, a pointer and a short note.
BLOCK_SIZE = 9_000
PIECE_SIZE = BLOCK_SIZE // 4


class Piece(NamedTuple):
    title: str
    text: str


def size(text: str) -> int:
    """The host counts UTF-16 units, so an emoji is two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


@functools.lru_cache(maxsize=256)
def pieces_of(body: str) -> tuple[Piece, ...]:
    """Its sections. A bare heading joins what follows, and a long section is cut."""
    pieces: list[Piece] = []
    lead = Piece("", "")
    for section in sections_of(body):
        lead = Piece(lead.title or section.title, lead.text + section.text)
        if not section.level or section.text.strip().count("\n"):
            pieces += (Piece(lead.title, text) for text in _cut(lead.text))
            lead = Piece("", "")
    return (*pieces, *(Piece(lead.title, text) for text in _cut(lead.text)))


def _cut(text: str) -> Iterator[str]:
    start = 0
    while size(text[start : start + PIECE_SIZE + 1]) > PIECE_SIZE:
        end = start + PIECE_SIZE
        while (excess := size(text[start:end]) - PIECE_SIZE) > 0:
            end -= (excess + 1) // 2
        gaps = (text.rfind(gap, (start + end) // 2, end) for gap in ("\n\n", "\n", " "))
        end = next((at + 1 for at in gaps if at > 0), end)
        yield text[start:end]
        start = end
    if text[start:]:
        yield text[start:]


def best_pieces(body: str, about: str, room: int, sent: Iterable[int] = ()) -> list[int]:
    """Those that match the work best and fit, in the rule's order.

    A first excerpt starts with the rule's opening, and fills up from the top. A later one holds
    only what matches.
    """
    from flowrail.rules.ranking.passages import passage_scores

    pieces, taken = pieces_of(body), set(sent)
    scores = passage_scores(pieces, about)
    order = sorted(range(len(pieces)), key=lambda at: (bool(at or taken), -scores[at]))
    chosen = []
    for at in order:
        is_wanted = not taken or (at not in taken and scores[at] > 0.8 * max(scores))
        if is_wanted and size(pieces[at].text) <= room:
            chosen.append(at)
            room -= size(pieces[at].text)
    return sorted(chosen)


def in_blocks(body: str, leave_out: Iterable[int] = ()) -> list[list[int]]:
    blocks: list[list[int]] = []
    room, skipped = 0, set(leave_out)
    for at, piece in enumerate(pieces_of(body)):
        if at not in skipped:
            if size(piece.text) > room:
                blocks.append([])
                room = BLOCK_SIZE
            blocks[-1].append(at)
            room -= size(piece.text)
    return blocks
