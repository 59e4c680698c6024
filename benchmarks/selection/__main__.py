"""How well and how fast a first prompt selects rules, with no model.

usage: python -m benchmarks.selection FOLDER...
The folders are clones of github/awesome-copilot and PatrickJS/awesome-cursorrules. The prompts are
model-written and model-labelled, for 60 of their rules.
"""

import json
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from flowrail.project import Project
from flowrail.rules.ranking.ranker import Ranker
from flowrail.rules.rule import Rule
from flowrail.rules.shelf import Shelf, name_of

CASES: list[dict[str, Any]] = [
    json.loads(line)
    for line in Path(__file__).with_name("prompts.jsonl").read_text("utf-8").splitlines()
]
HOMES = {"*.mdc": ".cursor/rules", "*.instructions.md": ".github/instructions"}


def public_rules(folders: Iterable[str], root: Path) -> list[Rule]:
    for pattern, home in HOMES.items():
        (root / home).mkdir(parents=True)
        for file in (file for folder in folders for file in Path(folder).rglob(pattern)):
            shutil.copy(file, root / home)
    return Shelf(Project.around(root)).catalog(on=("cursor", "copilot")).rankable


def score(catalogs: Iterable[Sequence[Rule]]) -> str:
    hits = wrong = needed = idle = disturbed = 0
    for rules in catalogs:
        ranker, present = Ranker(rules), {rule.label for rule in rules}
        for case in CASES:
            picked = {match.rule.label for match in ranker.rank(case["prompt"]).picks}
            required = present.intersection(map(name_of, case["required"]))
            extra = picked - required - {*map(name_of, case["acceptable"])}
            hits, needed, wrong = (
                hits + len(picked & required),
                needed + len(required),
                wrong + len(extra),
            )
            idle, disturbed = idle + (not required), disturbed + bool(extra and not required)
    return (
        f"recall {hits / needed:.2f}, precision {hits / (hits + wrong):.2f}, "
        f"F1 {2 * hits / (needed + hits + wrong):.2f}; "
        f"a wrong pick on {disturbed / idle:.0%} of the prompts that need none of them"
    )


def main(folders: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        everything = public_rules(folders, Path(scratch))
    many = (everything * 2)[:500]
    started = time.perf_counter()
    ranker = Ranker(many)
    print(f"indexing {len(many)} rules: {time.perf_counter() - started:.2f} s")
    for name, repeats in ("a prompt", 1), ("a prompt of 100 such", 100):
        times = []
        for at in range(len(CASES)):
            text = "\n".join(case["prompt"] for case in (CASES * 2)[at : at + repeats])
            started = time.perf_counter()
            ranker.rank(text)
            times.append((time.perf_counter() - started) * 1000)
        print(f"{name}: median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms")
    idle = [case["prompt"] for case in CASES if not case["required"] and not case["acceptable"]]
    print(f"of {len(idle)} idle prompts, {sum(bool(ranker.rank(p).picks) for p in idle)} select")

    files = {name for case in CASES for name in case["required"]}
    rules = [rule for rule in everything if Path(rule.path).name in files]
    print(f"{len(rules)} rules: {score([rules])}")
    random.Random(0).shuffle(rules)
    print(f"5 at a time: {score(rules[at : at + 5] for at in range(0, len(rules), 5))}")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
