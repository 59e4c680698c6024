"""Tables in the terminal."""

from flowrail.tables import Table, shown
from flowrail.text import printable

PIPED_WIDTH = 140


def show_table(table: Table) -> None:
    """Every cell is plain text to `rich`, so that brackets in it are never markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    console = Console()
    if not console.is_terminal:
        console.width = max(console.width, PIPED_WIDTH)
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading, cell in zip(table.headings, table.rows[0], strict=True):
        is_text = isinstance(cell, str)
        heading = heading if is_text else heading.replace(" ", "\n", 1)
        grid.add_column(heading, justify="left" if is_text else "right", overflow="fold")
    for row in table.rows:
        grid.add_row(*(Text(printable(shown(cell))) for cell in row))
    console.print(Text(f"\n{printable(table.title)}", style="bold"), grid)
    if table.note:
        console.print(Text(printable(table.note), style="dim"))
