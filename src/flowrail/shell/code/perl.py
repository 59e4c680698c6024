"""No parser for Perl is at hand, so its few ways to write are found by name."""

import re

from flowrail.shell.call import Call
from flowrail.shell.effects import UNKNOWN, Kind

_TEXT = r"""(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)')"""
_INERT = re.compile(r"\b(?:s|tr|y)/(?:(?:[^/\\]|\\.)*+/){2}(?![a-z]*e)|/(?:[^/\\\n\"';]|\\.)*+/")
_CALL = re.compile(
    r"(?<![\w$@%])(?P<name>system|exec|unlink|rmtree|remove_tree|rename|mkdir|rmdir|truncate|chmod"
    rf"|symlink|copy|move|write_file|spew\w*|sysopen|qx|eval)\b[\s(]*{_TEXT}?(?P<more>\s*[,.])?"
    r"""|\bopen\b[^;"']{0,80}["']\s*(?P<mode>\+<|[>|-]{1,2})\s*(?:["']\s*,\s*["'])?(?P<file>[^"']*)"""
    r"""|`(?P<ticks>[^`]*)`|"(?:[^"\\]|\\.)*+"|'[^']*'"""
)
_KINDS = {"unlink": Kind.DELETES, "rmtree": Kind.DELETES_TREE, "remove_tree": Kind.DELETES_TREE}


def follow_perl(call: Call, code: str) -> None:
    if not _CALL.search(_INERT.sub(" ", code)):
        return
    for found in _CALL.finditer(code):
        text = found["double"] or found["single"] or found["file"] or UNKNOWN
        path = re.sub(r"[$@]\w+(\{\w+\})?", UNKNOWN, text.replace("$ENV{HOME}", "~"))
        if found["ticks"] or (found["name"] in ("system", "exec") and not found["more"]):
            call.run_text(found["ticks"] or text)
        elif found["name"] in _KINDS:
            call.does(_KINDS[found["name"]], path)
        elif found["mode"] in (">", ">>", "+<"):
            call.does(Kind.WRITES, path)
        elif found["name"] or found["mode"]:
            call.does(Kind.UNKNOWN)
