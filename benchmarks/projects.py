"""Made-up projects of a given size, the same on every run."""

import json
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


def add_tasks_and_notes(root: Path, number: int) -> None:
    (root / ".flow/notes").mkdir()
    for serial in range(number):
        items = "".join(f"- [ ] Step {step} of part {serial}\n" for step in range(10))
        (root / f".flow/task-{serial}.md").write_text(f"# Part {serial}\n\n## Work\n{items}")
        (root / f".flow/notes/note-{serial}.md").write_text(
            f"---\nkind: learning\n---\n# Refunds in region{serial}\n\n"
            f"The provider sends each refund event of region{serial} twice.\n"
        )


def source_file(lines: int, seed: int) -> str:
    line = "export const price{0} = (order: Order): number => order.total * {1};\n"
    return "".join(line.format(number, seed) for number in range(lines))


def add_files(root: Path, number: int, lines: int) -> Path:
    """Committed TypeScript, a hundred files to a folder. Every tenth has a cast in it."""
    for serial in range(number):
        path = root / f"lib/{serial // 100}/{serial}.ts"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source_file(lines, serial % 50) + "use(a as any);\n" * (serial % 10 == 0))
    identity = [
        "-c",
        "user.name=Benchmark",
        "-c",
        "user.email=benchmark@example.com",
        "-c",
        "gc.auto=0",
    ]
    for command in ["add", "--all"], ["commit", "--quiet", "--message=Files"]:
        subprocess.run(["git", "-C", root, *identity, *command], check=True)
    return root


def long_transcript(path: Path, megabytes: int) -> Path:
    """Turns of ten rows each, from before the session that is timed."""
    with path.open("w") as file:
        for row in range(megabytes * 1000):
            ids = {"uuid": f"row-{row:07}", "parentUuid": f"row-{row - 1:07}" * bool(row)}
            said = {
                "type": "user",
                "promptId": f"old-{row // 10}",
                "message": {"content": "x" * 880},
            }
            print(json.dumps(ids | said), file=file)
    return path
