from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowrail.rules.header import split_header
from flowrail.upkeep.splitting import split
from tests.support import SHIPPED, Conversation, always_rules

TEXT = """\
# Shop

An online shop.

## Critical rules

Never log a card number.

## Testing

Tests sit beside the code.

```sh
# not a heading
pytest -q
```

## Ledger

Amounts in `src/ledger/` are whole cents.

- [LED-001] Round half to even scope:src/tax/** @rounding
- [LED-002] Never delete an entry (critical)
- [LED-003] Reconcile daily

## Links

See @docs/more.md
"""


def lines(text):
    return Counter(filter(None, map(str.strip, text.split("\n"))))


@pytest.fixture
def shop(repo):
    for name in "src/ledger/a.py", "src/tax/a.py", "src/test_a.py":
        repo.write(name, "")
    repo.write("CLAUDE.md", TEXT.replace("\n", "\r\n"))
    return repo


def test_a_dry_run_shows_the_diff_and_the_saving(shop):
    shown = shop.flowrail("rules", "import", "CLAUDE.md").stdout
    assert "+++ .flow/rules/dynamic/testing.md" in shown
    assert "-Tests sit beside the code." in shown
    assert "That saves" in shown
    assert not (shop / ".flow").exists()


def test_no_line_is_lost_or_invented(shop):
    shop.flowrail("rules", "import", "CLAUDE.md", "--apply")
    core = (shop / "CLAUDE.md").read_bytes().decode()
    made = [path for path in shop.root.glob(".flow/rules/*/*.md") if path.stem not in SHIPPED]
    bodies = [split_header(path.read_text())[1] for path in made]
    assert lines("\n".join([core, *bodies])) == lines(TEXT)
    assert "Never log a card number.\r\n" in core
    assert "@docs/more.md" in core

    chat = Conversation(shop)
    said = chat.start()
    assert (sorted(always_rules(said.context)), said.notice) == (sorted([*SHIPPED, "led-002"]), "")
    assert chat.read("src/tax/a.py").rules == ["led-001"]
    assert sorted(chat.read("src/ledger/test_b.py").rules) == ["ledger", "testing"]
    assert "Nothing changed" in shop.flowrail("rules", "import", "CLAUDE.md", "--apply").stdout


def test_the_local_overlay_stays_personal_and_overrides_by_id(shop):
    shop.write("CLAUDE.local.md", "## Mine\n\n- [LED-003] Reconcile hourly @reconcile\n")
    shop.flowrail("rules", "import", "CLAUDE.md", "--apply")
    said = Conversation(shop).prompt("reconcile it")
    assert "hourly" in said.context
    assert "daily" not in said.context
    assert "daily" in (shop / ".flow/rules/dynamic/led-003.md").read_text()
    assert "rules.local" not in shop.git("status", "--short", "--untracked-files")


def test_an_existing_rule_is_kept_and_a_link_stays_one(shop):
    mine = shop.rule("testing", "keywords: a")
    before = mine.read_text()
    (shop / "AGENTS.md").symlink_to("CLAUDE.md")
    shop.flowrail("rules", "import", "AGENTS.md", "--apply")
    assert (mine.read_text(), (shop / "AGENTS.md").is_symlink()) == (before, True)
    assert "pytest" in (shop / ".flow/rules/dynamic/testing-2.md").read_text()


@pytest.mark.parametrize(("name", "cause"), [("a.md", "does not exist"), ("../a.md", "not in the")])
def test_a_wrong_file_is_named(repo, name, cause):
    assert cause in repo.flowrail("rules", "import", name).stderr


PIECES = ["# A", "## B", "### Security", "#### C", "```", "text", "", "  more", "x" * 1600]
PIECES += ["- [A-1] a scope:b/**", "- [A-2] b (critical)", "<!-- X:START -->", "<!-- X:END -->"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("\n".join))
def test_any_file_splits_without_loss(text):
    parts = split(text, overridden={"A-2"})
    kept = lines("\n".join([parts.core, *(topic.text for topic in parts.topics)]))
    assert kept.keys() == lines(text).keys()
    assert kept >= lines(text)
    assert all(line.startswith("#") for line in kept - lines(text))


@pytest.mark.parametrize(
    "text",
    [
        "# A\nAnswer in French.\n## B\nb\n# Appendix\nc",
        "# A\n<!--\n## Old\nAnswer in French.\n-->\n## B\nb",
        "---\n# Answer in French.\n---\n# A\n## B\nb",
        "# A\n## B\nb\n\nSecurity\n--------\nAnswer in French.",
        "# A\n## B\nb\n## Build\nSee @Makefile. Answer in French.",
        "# A\n## B\nb\n## Habits\nDo none of these:\n- [F1] Answer in French.\n  (critical)",
    ],
)
def test_what_has_to_stay_in_the_core(text):
    parts = split(text)
    assert "Answer in French." in parts.core
    assert parts.topics[0].text.split() == ["##", "B", "b"]
