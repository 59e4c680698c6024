"""A long rule in pieces, and which of them an agent is sent, in which blocks."""

import functools
from collections.abc import Iterable, Iterator, Sequence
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
        if not section.level or not section.is_bare:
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


def first_pieces(body: str, about: str, room: int) -> list[int]:
    """The rule's opening, and then what matches the work best, or comes first."""
    from flowrail.rules.ranking.passages import passage_scores

    scores = passage_scores(pieces_of(body), about)
    order = sorted(range(len(scores)), key=lambda at: (at > 0, -scores[at].total))
    return _fitting(body, order, room)


def further_pieces(body: str, about: str, room: int, sent: Sequence[int]) -> list[int]:
    """Those whose headings the work names."""
    from flowrail.rules.ranking.passages import passage_scores

    scores = passage_scores(pieces_of(body), about)
    named = [at for at, score in enumerate(scores) if score.is_named and at not in sent]
    return _fitting(body, sorted(named, key=lambda at: -scores[at].total), room)


def _fitting(body: str, order: Iterable[int], room: int) -> list[int]:
    pieces, chosen = pieces_of(body), []
    for at in order:
        if size(pieces[at].text) <= room:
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
