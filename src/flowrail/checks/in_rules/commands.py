"""Whether a parsed command is the one that a check names."""

import functools
import os
import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase

from flowrail.shell.effects import Command

_words_of = functools.cache(shlex.split)


def is_named_by(command: Command, expression: str) -> bool:
    """Plain words are the leading operands. Options and wildcards may stand anywhere."""
    program, *wanted = _words_of(expression)
    # A rule that says to use the team's script must not object to what the script runs.
    if command.scripted or not command.words:
        return False
    if not fnmatchcase(os.path.basename(command.words[0]), os.path.basename(program)):
        return False
    arguments = command.words[1:]
    loose = [word for word in wanted if re.search(r"^-|[*?]", word)]
    leading = [word for word in wanted if word not in loose]
    return _leads(leading, arguments) and all(
        any(_is_spelling_of(word, argument) for argument in arguments) for word in loose
    )


def _leads(words: list[str], arguments: Sequence[str]) -> bool:
    previous = ""
    for argument in arguments:
        if words and argument == words[0]:
            words = words[1:]
        elif not (argument.startswith("-") or previous.startswith("-")):  # Or an option's value.
            break
        previous = argument
    return not words


def _is_spelling_of(word: str, argument: str) -> bool:
    if re.fullmatch(r"-[A-Za-z]", word) and re.fullmatch(r"-[A-Za-z]+", argument):
        return word[1] in argument
    return fnmatchcase(argument, word) or argument.startswith(f"{word}=")
