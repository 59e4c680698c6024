import json
import subprocess
import sys

import pytest


def status(repo, session="s1"):
    sent = {"session_id": session, "cwd": "/", "workspace": {"project_dir": str(repo.root)}}
    return repo.flowrail("statusline", stdin=json.dumps(sent), PYTHONIOENCODING="ascii").stdout


def test_it_follows_its_own_session(repo, chat):
    assert status(repo) == "Flow: no task · 8 rules\n"
    chat.reach("planned")
    assert status(repo) == "Flow: planned (locked) · 8 rules\n"
    chat.command("implement", "1-2")
    assert status(repo) == "Flow: implementing · Add the route +1 · 8 rules\n"
    assert status(repo, "other") == "Flow: no task · 8 rules\n"


def test_a_faulty_file_shows(repo):
    repo.write(".flow/config.toml", "nonsense")
    assert status(repo).endswith(" · 1 fault\n")


@pytest.mark.parametrize("sent", ["", "{", "[]", '{"workspace": 1}', '{"session_id": 5}'])
def test_any_input_gives_one_quiet_line(repo, sent):
    done = repo.flowrail("statusline", stdin=sent)
    assert (done.returncode, done.stderr, done.stdout.count("\n")) == (0, "", 1)
    assert done.stdout.startswith("Flow: ")


def test_it_imports_no_heavy_library():
    code = "import sys, flowrail.hosts.statusline; print({'typer', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
