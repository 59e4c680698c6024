"""The process in which ast-grep searches: a request on each line in, its matches on each out."""

import faulthandler
import functools
import json
import sys

from ast_grep_py import SgNode, SgRoot

MAX_TEXT = 300


@functools.lru_cache(maxsize=2)  # A file before and after its change.
def _tree(text: str, grammar: str) -> SgNode:
    return SgRoot(text, grammar).root()


def main() -> None:
    for request in sys.stdin.buffer:
        text, grammar, rule, seconds = json.loads(request)
        # This timer needs no Python to run, so it also ends a search that never returns.
        faulthandler.dump_traceback_later(seconds, exit=True)
        nodes = _tree(text, grammar).find_all({"rule": rule})
        found = [(node.range().start.index, node.text()[:MAX_TEXT]) for node in nodes]
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(found), flush=True)


if __name__ == "__main__":
    main()
