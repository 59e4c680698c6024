"""Naming a command, or a pipeline, as people write it in rules and contracts."""

import functools
import os
import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase

from flowrail.errors import FlowError

Words = Sequence[str]

_SHORT_OPTIONS = re.compile(r"-[A-Za-z]+")


@functools.lru_cache(maxsize=1024)
def stages_of(pattern: str) -> list[list[str]]:
    """The words between its pipes."""
    lexer = shlex.shlex(pattern, posix=True, punctuation_chars="|;&<>")
    lexer.whitespace_split, lexer.commenters = True, ""
    stages: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word == "|":
                stages.append([])
            elif word and not word.strip(lexer.punctuation_chars):
                raise FlowError(f"A command has no `{word}`. Name one program, or a pipeline.")
            else:
                stages[-1].append(word)
    except ValueError as error:
        raise FlowError(f"The command is not valid: {error}.") from None
    if not all(stages):
        raise FlowError("A program's name is missing.")
    return stages


def names(pattern: Words, command: Words) -> bool:
    """Plain words are the leading operands. Options and wildcards may stand anywhere."""
    if not command:
        return False
    if pattern[0].lstrip("*").startswith("-"):  # An option of any program.
        pattern = ["*", pattern[0].lstrip("*"), *pattern[1:]]
    if not fnmatchcase(os.path.basename(command[0]), os.path.basename(pattern[0])):
        return False
    wanted, arguments = pattern[1:], command[1:]
    loose = [word for word in wanted if re.search(r"^-|[*?]", word)]
    leading = [word for word in wanted if word not in loose]
    return _leads(leading, arguments) and all(_is_among(word, arguments) for word in loose)


def _leads(words: list[str], arguments: Words) -> bool:
    previous = ""
    for argument in arguments:
        if words and argument == words[0]:
            words = words[1:]
        elif not (argument.startswith("-") or previous.startswith("-")):  # Or an option's value.
            break
        previous = argument
    return not words


def _is_among(word: str, arguments: Words) -> bool:
    if _SHORT_OPTIONS.fullmatch(word):
        return set(word) <= set("".join(filter(_SHORT_OPTIONS.fullmatch, arguments)))
    if word == "/*":  # As to a shell, and not every absolute path.
        return any(re.fullmatch(r"/[^/]*/?", argument) for argument in arguments)
    return any(fnmatchcase(each, word) or each.startswith(f"{word}=") for each in arguments)
