import os

import pytest

from flowrail import watching
from flowrail.caching import Cache
from flowrail.project import Project
from flowrail.rules.shelf import Shelf
from tests.support import SHIPPED

RULE = "---\npatterns:\n  - db/**\nkeywords: [a]\n---\n\nOne.\nTwo.\n"


@pytest.fixture
def shelf(repo):
    return Shelf(Project.around(repo.root))


def test_a_projects_own_rules_replace_the_shipped_ones(repo, shelf):
    assert list(shelf.catalog().rules) == SHIPPED
    repo.write(".flow/rules/always/ours.md", "Ours.")
    repo.write(".flow/rules/always/README.md", "About this folder.")
    repo.write(".flow/rules/dynamic/db/SQL.MD", RULE)
    assert list(shelf.catalog().rules) == ["ours", "SQL"]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + RULE,
        RULE.replace("\n", "\r\n"),
        RULE.replace("\n", "\r"),
        "\n\n" + RULE + "\n\n",
        RULE.rstrip(),
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(repo, shelf, saved):
    repo.write(".flow/rules/dynamic/sql.md", RULE)
    clean = shelf.catalog()
    repo.write(".flow/rules/dynamic/sql.md", saved)
    assert shelf.catalog() == clean
    assert clean.rules["sql"].body == "One.\nTwo."


@pytest.mark.parametrize("grain", [0, 2_000_000_000], ids=["old files", "fresh files"])
def test_every_change_shows_at_once(repo, shelf, monkeypatch, grain):
    monkeypatch.setattr(watching, "CLOCK_GRAIN_NS", grain)
    path = repo.rule("a", "keywords: x", "One")
    assert shelf.catalog() is shelf.catalog()
    repo.rule("a", "keywords: x", "Other")
    assert shelf.catalog().rules["a"].body == "Other"
    repo.rule("b", "", kind="always")
    assert list(shelf.catalog().rules) == ["b", "a"]
    path.unlink()
    assert list(shelf.catalog().rules) == ["b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RULE.encode("utf-16"), "not UTF-8"),
        ("x" * 200_001, "The limit is 200,000"),
        ("---\nkeywords: a\n", "no closing"),
        ("---\nkeywords: a\n---\n", "no text"),
    ],
    ids=lambda value: value[:12],
)
def test_one_bad_file_is_named_and_the_rest_work(repo, shelf, content, message):
    repo.rule("good", "keywords: a")
    repo.write(".flow/rules/dynamic/bad.md", content)
    [problem] = shelf.catalog().problems
    assert list(shelf.catalog().rules) == ["good"]
    assert problem.path == ".flow/rules/dynamic/bad.md"
    assert message in problem.message


def test_a_rule_in_the_wrong_place_is_reported(repo, shelf):
    for name in "loose.md", "optional/a.md", "always/b.md.txt", "Dynamic/c.md":
        repo.write(f".flow/rules/{name}", RULE)
    assert list(shelf.catalog().rules) == ["c"]
    assert len(shelf.catalog().problems) == 3


def test_a_repeated_name_is_reported(repo, shelf):
    repo.rule("api/tests", "keywords: a")
    repo.rule("web/tests", "keywords: a")
    assert "api/tests.md has the same name" in shelf.catalog().problems[0].message


def test_links_cannot_pull_in_other_files(repo, shelf, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/notes.md").write_text("Secret.")
    always = repo.write(".flow/rules/always/own.md", "Own.").parent
    (always / "file.md").symlink_to(tmp_path / "private/notes.md")
    (always / "folder").symlink_to(tmp_path / "private")
    (always / "env.md").symlink_to(repo.write(".env", "KEY=1"))
    (always / "loop").symlink_to(always)
    (always / "shared.md").symlink_to(repo.write("docs/style.md", "Shared."))
    os.mkfifo(always / "pipe.md")
    assert list(shelf.catalog().rules) == ["own", "shared"]
    assert len(shelf.catalog().problems) == 4


def test_among_many_rules_an_edit_shows_at_once_even_through_a_link(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "CLOCK_GRAIN_NS", 0)
    paths = [repo.rule(f"r{number}", "keywords: a") for number in range(20)]
    (tmp_path / "twin.md").hardlink_to(paths[1])
    cache = Cache(tmp_path / "cache")
    shelf = Shelf(Project.around(repo.root), cache)
    for name, path in ("r0", paths[0]), ("r1", tmp_path / "twin.md"):
        assert len({id(shelf.catalog()) for _ in range(10)}) == 1
        path.write_text("---\nkeywords: b\n---\nEdited.")
        assert shelf.catalog().rules[name].body == "Edited."
    paths[2].write_text("---\nkeywords: b\n---\nLater.")
    assert Shelf(Project.around(repo.root), cache).catalog().rules["r2"].body == "Later."
    (tmp_path / "cache/rules.pickle").write_bytes(b"damaged")
    assert len(Shelf(Project.around(repo.root), cache).catalog().rules) == 20
