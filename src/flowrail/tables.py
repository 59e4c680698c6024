"""A table, apart from where it is shown."""

from collections.abc import Sequence
from typing import NamedTuple

Cell = str | int | float


class Table(NamedTuple):
    title: str
    headings: tuple[str, ...]
    rows: Sequence[tuple[Cell, ...]]
    note: str = ""


def shown(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell:,.2f}" if isinstance(cell, float) else f"{cell:,}"
