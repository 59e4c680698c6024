"""The entry point. What is run all day goes round Typer, which takes long to import."""

import gc
import importlib
import os
import sys

_SHORT_CUTS = {
    ("hook",): ("hosts.one_shot", "main"),
    ("hook", "--codex"): ("hosts.one_shot", "main_for_codex"),
    ("engine",): ("hosts.resident", "main"),
    ("engine", "--codex"): ("hosts.resident", "main_for_codex"),
    ("statusline",): ("hosts.statusline", "main"),
    ("status",): ("cli.listings", "run_status"),
    ("rules", "list"): ("cli.listings", "run_rules"),
    ("rules", "list", "--json"): ("cli.listings", "run_rules"),
}


def _distrust_working_folder() -> None:
    """It may be a cloned repository, with a `git` of its own. Windows looks there unasked."""
    folders = filter(os.path.isabs, os.get_exec_path())
    os.environ["PATH"] = os.pathsep.join(folders) or os.defpath
    if sys.platform == "win32":
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


def main() -> None:
    _distrust_working_folder()
    module, function = _SHORT_CUTS.get(tuple(sys.argv[1:]), ("cli.app", "main"))
    gc.disable()  # Nothing that an import makes is garbage, and looking for some takes a tenth.
    run = getattr(importlib.import_module(f"flowrail.{module}"), function)
    gc.freeze()
    gc.enable()
    run()


if __name__ == "__main__":
    main()
