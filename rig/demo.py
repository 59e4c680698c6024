"""The main job from start to finish. Every line shown is read back from the client or the disk."""

import os
import subprocess
import tempfile
import textwrap
from pathlib import Path

from rich.console import Console

from rig.client import Client, Session
from rig.install import VERSION
from rig.model import Model, tool

RULE = """\
---
patterns: db/**/*.sql
keywords: [migration]
---
Create indexes CONCURRENTLY. A plain CREATE INDEX locks the table.
"""
MIGRATION = "CREATE INDEX CONCURRENTLY orders_customer ON orders (customer_id);\n"
PLAN = "# Index orders\n\n## Database\n- [ ] Add the migration\n"

console = Console(highlight=False, markup=False)


def show(label: str, words: str, style: str) -> None:
    lines = [part for line in words.strip().splitlines() for part in textwrap.wrap(line, 78)]
    for number, line in enumerate(lines):
        console.print(f"  {'' if number else label:<15}{line}", style=style, soft_wrap=True)


def user_types(session: Session, prompt: str) -> None:
    console.print(f"\n> {prompt}", style="bold")
    for notice in session.say(prompt).notices:
        show("you see", notice, "cyan")


def excerpt(model: Model, start: str, lines: int) -> str:
    news = model.last.news
    return "\n".join(news[news.index(start) :].splitlines()[:lines])


def show_disk(project: Path, name: str) -> None:
    path = project / name
    content = f"{name}:\n{path.read_text()}" if path.exists() else f"{name} does not exist"
    show("on disk", content, "green")


def play(session: Session, model: Model, project: Path) -> None:
    write = tool("Write", file_path=str(project / "db/007.sql"), content=MIGRATION)

    user_types(session, "/flow:build index orders, with a migration")
    show("agent is sent", excerpt(model, "Dynamic Rule [indexes]", 2), "yellow")

    model.will(write)
    user_types(session, "sounds fine")
    show("agent tries", "Write db/007.sql", "")
    show("agent is told", excerpt(model, "Flow (phase-lock)", 1), "red")
    show_disk(project, "db/007.sql")

    task = ".flow/index-orders-with-migration.md"
    model.will(tool("Write", file_path=str(project / task), content=PLAN))
    user_types(session, "/flow:approve")
    show_disk(project, task)

    model.will(write)
    user_types(session, "/flow:implement")
    show("agent tries", "Write db/007.sql", "")
    show_disk(project, "db/007.sql")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Model() as model:
        project = Path(os.path.realpath(scratch), "shop")
        subprocess.run(["git", "init", "--quiet", project], check=True)
        (project / ".flow/rules/dynamic").mkdir(parents=True)
        (project / ".flow/rules/dynamic/indexes.md").write_text(RULE)
        client = Client(Path(scratch, "home"), project, model)
        console.print(f"Real Claude Code {VERSION} and real Flow. The model is a SCRIPT.")
        with client.session() as session:
            play(session, model, project)


if __name__ == "__main__":
    main()
