"""Commands on which it hangs where the shell goes next. Any other is taken to succeed."""

from collections.abc import Sequence

from flowrail.shell.effects import is_known
from flowrail.shell.outcomes import Outcome
from flowrail.shell.scope import Scope
from flowrail.shell.syntax import Node
from flowrail.shell.words import Expander

_MAY_FAIL = frozenset({"[", "test", "false", "grep", "rg", "command", "which", "diff", "cmp"})


def outcome_of(words: Sequence[str], scope: Scope, output: str = "") -> Outcome:
    """A script on disk takes the branch that a plain test picks. What was typed takes them all."""
    match _result(words) if scope.scripted else None:
        case True:
            return Outcome([scope], [], is_sure=True)
        case False:
            return Outcome([], [scope], is_sure=True)
    return Outcome([scope], [scope] if words[0] in _MAY_FAIL else [], output)


def words_of(test: Node, expander: Expander) -> list[str]:
    """A simple `[[ ... ]]`, as the words of `test`."""
    sides = [test[key] for key in ("X", "Y") if key in test]
    if not sides or any(side["Type"] != "Word" for side in sides):
        return ["test"]
    *left, last = map(expander.text, sides)
    return ["test", *left, test["Op"], last]


def _result(words: Sequence[str]) -> bool | None:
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
