"""Made-up projects of a given size, the same on every run."""

import random
import subprocess
from pathlib import Path

from flowrail.engine.scaffold import initialize
from flowrail.project import Project


def make_project(root: Path, dynamic_rules: int) -> Path:
    """Each rule has two patterns, three keywords, a relevance line and a hundred words."""
    subprocess.run(["git", "init", "--quiet", root], check=True)
    initialize(Project.around(root))
    chance = random.Random(0)

    def words(number: int) -> list[str]:
        return ["".join(chance.choices("abcdefghilmnoprstu", k=7)) for _ in range(number)]

    for number in range(dynamic_rules):
        (root / f".flow/rules/dynamic/rule-{number}.md").write_text(
            f"---\npatterns: ['packages/p{number}/**/*.{{ts,tsx}}', '**/*.{words(1)[0]}']\n"
            f"keywords: [{', '.join(words(3))}]\nrelevance: {' '.join(words(10))}\n"
            f"---\n{' '.join(words(100))}\n"
        )
    return root


def source_file(lines: int, seed: int) -> str:
    line = "export const price{0} = (order: Order): number => order.total * {1};\n"
    return "".join(line.format(number, seed) for number in range(lines))
