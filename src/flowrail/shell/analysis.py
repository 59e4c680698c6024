"""The way in."""

from collections.abc import Callable

from flowrail.shell import powershell
from flowrail.shell.arguments import Arguments
from flowrail.shell.call import Call
from flowrail.shell.effects import UNKNOWN, Analysis, Command, Effect, Kind, UnreadableError
from flowrail.shell.handlers.databases import run_sql
from flowrail.shell.scope import Scope
from flowrail.shell.syntax import TOO_INTRICATE
from flowrail.shell.table import Table
from flowrail.shell.walker import Walker

_LANGUAGES: dict[str, Callable[[Call, str], object]] = {
    "sh": lambda call, text: call.shell.script(text, call.scope, UNKNOWN),
    "powershell": powershell.run,
    "sql": run_sql,
}


def analyse(text: str, language: str, cwd: str, table: Table) -> Analysis:
    """What was found before a fault still counts."""
    walker, whole = Walker(table), Command((text[:200],), cwd)
    try:
        _LANGUAGES[language](
            Call(walker, whole, Scope.at(cwd), UNKNOWN, Arguments([], [], [])), text
        )
    except (UnreadableError, RecursionError) as error:
        cause = str(error) if isinstance(error, UnreadableError) else TOO_INTRICATE
        walker.trace.add(Effect(Kind.UNREADABLE, cwd, whole, cause))
    return walker.trace.result()
