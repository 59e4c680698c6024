"""A contract's pattern, which names tools, commands or a pipeline."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from flowrail.checks.case import Case, quoted
from flowrail.checks.in_rules.commands import named_by
from flowrail.command_patterns import names, stages_of
from flowrail.errors import FlowError
from flowrail.shell.effects import Command

MAX_LENGTH = 500

_RUNS_ITS_INPUT = re.compile(
    r"(sudo +)?(\*?(ba|z|da|k|fi)?sh|python[\d.]*|node|perl|ruby)\b\S*( .*)?"
)
_WORD_EDGE = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[\W_])|(?=[\W_])")


class Pattern:
    """`|` separates alternatives. Before an interpreter, or between spaces, it is a pipe."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise FlowError(f"A pattern is over {MAX_LENGTH} characters.")
        self.text, parts = text, [part.strip() for part in text.split("|")]
        is_fed = len(parts) > 1 and bool(_RUNS_ITS_INPUT.fullmatch(parts[-1]))
        self._tools = [] if is_fed else [part.lower().replace("[", "[[]") for part in parts]
        commands = [text] if is_fed or " | " in text else parts
        # `*DROP TABLE*` is about a command's text, and names no program.
        self._phrases = [c.lower() for c in commands if re.match(r"\*+[^-*|][^|]*$", c)]
        self._commands = [stages_of(c) for c in commands if c.lower() not in self._phrases]

    def is_tool(self, name: str) -> bool:
        return any(fnmatchcase(name.lower(), glob) for glob in self._tools)

    def is_in_tool(self, name: str) -> bool:
        """Any run of whole words: `deploy` is in mcp__cloud__deploy, and `sh` is not in Bash."""
        edges = sorted({0, len(name), *(edge.start() for edge in _WORD_EDGE.finditer(name))})
        likely = [g for g in self._tools if max(re.split(r"[*?]", g), key=len) in name.lower()]
        runs = (name[start:end].lower() for start in edges for end in edges if start < end)
        return bool(likely) and any(fnmatchcase(run, glob) for run in runs for glob in likely)

    def is_command(self, command: Command) -> bool:
        whole = (stages[0] for stages in self._commands if len(stages) == 1)
        return self._is_phrase_of(command) or any(names(each, command.words) for each in whole)

    def commands_in(self, case: Case) -> Iterator[Command]:
        analysis = case.analysis
        for stages in self._commands if analysis.commands else ():
            yield from named_by(stages, analysis)
        yield from filter(self._is_phrase_of, analysis.commands if self._phrases else ())

    def found_in(self, case: Case) -> str:
        """What it matches, of the tool and the commands that the agent typed."""
        if any(map(self.is_in_tool, case.call.names)):
            return f"the tool {case.call.name}"
        return next((quoted(c) for c in self.commands_in(case) if not c.scripted), "")

    def _is_phrase_of(self, command: Command) -> bool:
        text = " ".join(command.words).lower()
        return any(fnmatchcase(text, phrase) for phrase in self._phrases)
