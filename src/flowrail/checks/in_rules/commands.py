"""Finding the commands that a pattern names."""

from collections.abc import Iterator, Sequence

from flowrail.command_patterns import Words, names
from flowrail.shell.effects import Analysis, Command


def named_by(stages: Sequence[Words], analysis: Analysis) -> Iterator[Command]:
    """For a pipeline, its first command. Other stages may stand between the pattern's."""
    if len(stages) == 1:
        yield from (command for command in analysis.commands if names(stages[0], command.words))
        return
    for pipeline in analysis.pipelines:
        found: list[Command] = []
        for commands in pipeline:
            found += [c for c in commands if names(stages[len(found)], c.words)][:1]
            if len(found) == len(stages):
                yield found[0]
                break


def typed(stages: Sequence[Words], analysis: Analysis) -> Iterator[Command]:
    """A rule that says to use the team's script must not object to what the script runs."""
    return (command for command in named_by(stages, analysis) if not command.scripted)
