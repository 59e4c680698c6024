"""Where one statement's input comes from, and where its output goes."""

import re

from flowrail.shell.effects import UNKNOWN, Command, Effect, Kind
from flowrail.shell.scope import Scope
from flowrail.shell.syntax import Node
from flowrail.shell.trace import Trace
from flowrail.shell.words import Expander


class Redirections:
    def __init__(self, nodes: list[Node], expander: Expander, scope: Scope) -> None:
        self._scope = scope
        self._text: str | None = None
        self.sources: list[str] = []
        self._targets: list[tuple[str, str]] = []
        for node in nodes:
            operator = node.get("N", {}).get("Value", "") + node["Op"]
            if node["Op"] in ("<<", "<<-"):
                self._text = expander.heredoc(node)
                continue
            word = expander.text(node["Word"])
            if node["Op"] == "<<<":
                self._text = word
            elif node["Op"] == "<":
                self.sources.append(word)
            elif not (operator.endswith("&") and re.fullmatch(r"\d*-?", word)):
                self._targets.append((operator, word))

    def input(self, trace: Trace, piped: str) -> str:
        for word in self.sources:
            path = self._scope.path(word)
            trace.add(Effect(Kind.READS, path, self._command("<", word)))
            piped = trace.read(path)
        return piped if self._text is None else self._text

    def record(self, trace: Trace, output: str) -> str:
        """Note the writes, and return the output that is left for a pipe."""
        piped = output
        for operator, word in self._targets:
            path, appends = self._scope.path(word), ">>" in operator or "<" in operator
            before = trace.contents.get(path, UNKNOWN) + "\n" if appends else ""
            kind = Kind.WRITES if appends else Kind.REPLACES
            trace.add(Effect(kind, path, self._command(operator, word)))
            if re.match("[1&]?>", operator):
                piped = ""
                if path in trace.contents and len(before) < 100_000:
                    trace.contents[path] = before + output
        return piped

    def _command(self, operator: str, word: str) -> Command:
        return Command((operator, word), self._scope.cwd, self._scope.scripted)
