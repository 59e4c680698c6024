"""The entry point. Hooks go round Typer, which takes longer to import than they do to run."""

import sys


def main() -> None:
    if sys.argv[1:] == ["hook"]:
        from flowrail.hosts.one_shot import main as run
    elif sys.argv[1:] == ["hook", "--codex"]:
        from flowrail.hosts.one_shot import main_for_codex as run
    elif sys.argv[1:] == ["engine"]:
        from flowrail.hosts.resident import main as run
    elif sys.argv[1:] == ["statusline"]:
        from flowrail.hosts.statusline import main as run
    else:
        from flowrail.cli.app import main as run
    run()


if __name__ == "__main__":
    main()
