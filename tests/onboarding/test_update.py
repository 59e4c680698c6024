import json

import pytest

SCRIPT, MANIFEST = ".flow/gates.sh", ".flow/manifest.json"
RULE = ".flow/rules/always/test-first.md"


@pytest.fixture
def shop(repo):
    repo.write("pyproject.toml", "[tool.pytest]\n")
    repo.flowrail("init", "--ci")
    return repo


def edit(repo, name, old, new):
    text = (repo / name).read_text()
    assert old in text
    repo.write(name, text.replace(old, new))


def as_an_older_flow_wrote(repo, name, text):
    manifest = json.loads((repo / MANIFEST).read_text())
    manifest["files"][name] = text
    repo.write(MANIFEST, json.dumps(manifest))
    repo.write(name, text)


def test_an_unedited_file_is_refreshed_but_not_in_a_dry_run(shop):
    today = (shop / RULE).read_text()
    as_an_older_flow_wrote(shop, RULE, "Old.\n")
    before = (shop / MANIFEST).read_bytes()
    assert "-Old." in shop.flowrail("update", "--dry-run").stdout
    assert ((shop / RULE).read_text(), (shop / MANIFEST).read_bytes()) == ("Old.\n", before)
    assert f"{RULE}: refreshed" in shop.flowrail("update").stdout
    assert (shop / RULE).read_text() == today
    assert "up to date" in shop.flowrail("update").stdout


def test_line_ends_and_a_bom_are_no_edit_and_stay(shop):
    today = (shop / RULE).read_text()
    as_an_older_flow_wrote(shop, RULE, "Old.\n")
    shop.write(RULE, "\ufeffOld.\r\n")
    assert f"{RULE}: refreshed" in shop.flowrail("update").stdout
    assert (shop / RULE).read_bytes().decode() == "\ufeff" + today.replace("\n", "\r\n")


def test_a_new_tool_is_merged_with_the_users_gate(shop):
    edit(shop, SCRIPT, "gate test . pytest\n", "gate test . pytest\n    gate docs . mkdocs build\n")
    shop.write("pyproject.toml", "[tool.pytest]\n[tool.black]\n")
    assert f"{SCRIPT}: merged with your edits" in shop.flowrail("update").stdout
    assert all(words in (shop / SCRIPT).read_text() for words in ("mkdocs", "black --check"))


def test_an_overlap_is_left_alone_until_the_user_settles_it(shop):
    as_an_older_flow_wrote(shop, RULE, "Old.\n")
    shop.write(RULE, "Ours.\n")
    for _ in range(2):
        assert f"{RULE}: left alone" in shop.flowrail("update").stdout
    shop.flowrail("update", "--keep-mine")
    assert "up to date" in shop.flowrail("update").stdout
    assert (shop / RULE).read_text() == "Ours.\n"


def test_a_deleted_file_stays_deleted_and_is_not_proposed(shop):
    as_an_older_flow_wrote(shop, RULE, "Old.\n")
    gone = [shop / RULE, shop / ".github/workflows/flow.yml"]
    for path in gone:
        path.unlink()
    assert "flow.yml" not in shop.flowrail("update").stdout
    assert not any(path.exists() for path in gone)


def test_without_a_manifest_only_faithful_copies_are_adopted(shop):
    (shop / MANIFEST).unlink()
    shop.write(RULE, "Ours.\n")
    shop.flowrail("update")
    files = json.loads((shop / MANIFEST).read_text())["files"]
    assert (SCRIPT in files, RULE in files, (shop / RULE).read_text()) == (True, False, "Ours.\n")


def test_the_manifest_cannot_aim_an_update_at_another_file(shop):
    as_an_older_flow_wrote(shop, "README.md", "Ours.\n")
    assert shop.flowrail("update").returncode == 0
    assert (shop / "README.md").read_text() == "Ours.\n"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (MANIFEST, "<<<<<<< HEAD", "manifest.json is damaged"),
        (MANIFEST, '{"version": 2, "files": {}}', "from a newer Flow"),
    ],
)
def test_bad_input_changes_nothing(shop, name, text, cause):
    before = (shop / SCRIPT).read_text()
    shop.write(name, text)
    done = shop.flowrail("update")
    assert (done.returncode, (shop / SCRIPT).read_text()) == (1, before)
    assert cause in done.stderr


def test_a_broken_package_keeps_its_gates_and_the_rest_is_refreshed(shop):
    before = (shop / SCRIPT).read_text()
    as_an_older_flow_wrote(shop, RULE, "Old.\n")
    shop.write("pyproject.toml", "[tool")
    done = shop.flowrail("update")
    assert "pyproject.toml cannot be read" in done.stderr
    assert (done.stdout.splitlines()[0], (shop / SCRIPT).read_text()) == (
        f"{RULE}: refreshed",
        before,
    )


def test_a_project_that_is_not_set_up_is_told_so(repo):
    assert "Start with `flowrail init`" in repo.flowrail("update").stderr
    assert not (repo / ".flow").exists()
