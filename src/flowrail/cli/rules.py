"""`flowrail rules`."""

import json
import sys
from typing import Annotated

import typer

from flowrail.cli.common import here, show
from flowrail.engine import reports
from flowrail.text import columns, printable

app = typer.Typer(help="Look at the project's rules.", no_args_is_help=True)

_FIELDS = ("name", "path", "always", "patterns", "keywords", "relevance", "audience", "phases")


@app.command("list")
def list_rules(
    as_json: Annotated[bool, typer.Option("--json", help="Print an array of objects.")] = False,
) -> None:
    """List every rule and what selects it. Faults in rule files go to stderr."""
    catalog = here().shelf.catalog()
    rules = catalog.rules.values()
    if as_json:
        print(json.dumps([{key: getattr(r, key) for key in _FIELDS} for r in rules], indent=2))
    else:
        show(reports.rule_count(catalog), *columns([(r.name, reports.signals(r)) for r in rules]))
    for problem in catalog.problems:
        print(printable(str(problem)), file=sys.stderr)
