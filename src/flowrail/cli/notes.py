"""`flowrail note`, `flowrail promote` and `flowrail import`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from flowrail.cli.common import here, show, show_json
from flowrail.cli.options import JsonOption
from flowrail.rules.note import Note, NoteKind

if TYPE_CHECKING:
    from flowrail.notes.book import Book

app = typer.Typer(help="Learnings, patterns and decisions.", no_args_is_help=True)

KindOption = Annotated[NoteKind | None, typer.Option(case_sensitive=False)]


def _book() -> Book:
    from flowrail.notes.book import Book

    return Book(here())


@app.command()
def add(
    title: Annotated[str, typer.Argument(help="The point, in one line.")],
    text: Annotated[str, typer.Argument(help="The reason and the details. - is stdin.")] = "",
    kind: KindOption = None,
    tags: Annotated[list[str] | None, typer.Option("--tag", help="Helps it to be found.")] = None,
    supersedes: Annotated[str, typer.Option(help="A note that no longer holds.")] = "",
    replaces: Annotated[bool, typer.Option("--replace", help="Rewrite, and not add.")] = False,
) -> None:
    """Write a note. The same title again raises its count."""
    from flowrail.notes.book import Capture
    from flowrail.notes.views import outcome

    words = sys.stdin.read() if text == "-" else text
    show(outcome(_book().capture(Capture(title, words, kind, tags or (), supersedes, replaces))))


@app.command("list")
def list_notes(kind: KindOption = None, as_json: JsonOption = False) -> None:
    """List the notes, the most often captured first."""
    book = _book()
    _show_notes(book, [note for note in book.notes() if kind in (None, note.kind)], as_json)


@app.command()
def search(words: list[str], as_json: JsonOption = False) -> None:
    """Find notes by their words or their topic."""
    book = _book()
    _show_notes(book, book.search(" ".join(words)), as_json)


@app.command("show")
def show_note(note_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Print a note."""
    show(_book().find(note_id).text.rstrip())


def _show_notes(book: Book, notes: list[Note], as_json: bool) -> None:
    from flowrail.notes.views import described, listing

    if as_json:
        show_json(list(map(described, notes)))
    else:
        show(*(listing(notes) or ["No note was found."]))
    for problem in book.problems:
        show(str(problem), aside=True)


def promote(
    name: Annotated[str, typer.Argument(help="A note, or one of your personal rules.")],
    to: Annotated[Literal["rule", "skill"], typer.Option(case_sensitive=False)] = "rule",
    apply: Annotated[bool, typer.Option("--apply", help="Write it, and not just show.")] = False,
) -> None:
    """Propose a team rule or a skill. Overwrites nothing."""
    from flowrail.notes.promotion import Target, carry_out, propose

    workspace = here()
    promotion = propose(workspace, name, Target(to))
    if apply:
        carry_out(workspace, promotion)
        show(f"Wrote {promotion.path}. {promotion.aftermath}")
    else:
        show(f"Would write {promotion.path}:", "", promotion.text, promotion.aftermath)
        show("Nothing changed. Add --apply to write it.")


def import_from(
    tool: Annotated[Literal["rulebook"], typer.Argument(case_sensitive=False)],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List, and write nothing.")] = False,
) -> None:
    """Bring over the tasks and notes of a .rulebook/ folder, and leave that as it is."""
    from flowrail.rulebook.importing import import_rulebook

    show(*import_rulebook(here().project, dry_run))
