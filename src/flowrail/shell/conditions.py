"""Tests whose result is plain from their words."""

from collections.abc import Sequence

from flowrail.shell.effects import is_known
from flowrail.shell.syntax import Node
from flowrail.shell.words import Expander


def result_of(words: Sequence[str]) -> bool | None:
    if not all(is_known(word) and "*" not in word for word in words):
        return None
    match [word for word in words if word != "]"]:
        case ["true" | "false" as word]:
            return word == "true"
        case ["[" | "test", "-z" | "-n" as operator, value]:
            return bool(value) == (operator == "-n")
        case ["[" | "test", left, "=" | "==" | "!=" as operator, right]:
            return (left == right) == (operator != "!=")
    return None


def words_of(test: Node, expander: Expander) -> list[str]:
    """A simple `[[ ... ]]`, as the words of `test`."""
    sides = [test[key] for key in ("X", "Y") if key in test]
    if not sides or any(side["Type"] != "Word" for side in sides):
        return []
    *left, last = map(expander.text, sides)
    return ["test", *left, test["Op"], last]
