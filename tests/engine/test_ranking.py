"""The instant tier, long rules, and the budget of a turn."""

import pytest

from flowrail.engine.workspace import Workspace
from tests.support import Conversation

RULES = {
    "clusters": (
        "Kubernetes manifests",
        "Every pod sets resource limits. Never run kubectl edit.",
    ),
    "invoices": ("Numbering invoices and credit notes", "Invoice numbers have no gaps."),
    "rust": ("Writing Rust", "No unwrap outside tests. Run cargo clippy on each crate."),
    "accessibility": ("Accessibility of the shop's pages", "Give each control an aria label."),
    "go": ("Go code", "Wrap each error."),
    "deleting": ("Deleting files", "Ask first."),
    "refunds": ("处理退款", "退款必须原路返回。"),
}
PARTS = ["retries", "pagination", "webhooks", "currencies", "sandboxes", "disputes"]
LONG = "# Payments\nRead this first.\n\n" + "".join(
    f"## On {part}\n" + f"A line about {part}, which goes on for a while.\n" * 40 for part in PARTS
)


@pytest.fixture(params=[7, 500])
def team(request, repo):
    for name, (relevance, body) in RULES.items():
        repo.rule(name, f"relevance: {relevance}", body)
    for number in range(request.param - len(RULES)):
        repo.rule(
            f"other{number}", f"relevance: Changing module{number}", f"Keep part{number} small."
        )
    return repo


def test_a_first_prompt_selects_without_a_model(team):
    expected = {
        "the worker is in ImagePullBackOff again": ["clusters"],
        "two invoices got the same number": ["invoices"],
        "error[E0382]: use of moved value in src/main.rs": ["rust"],
        "a screen reader skips the basket button": ["accessibility"],
        "用户的退款没有到账": ["refunds"],
        "thanks, that looks good to me": [],
        "sounds good, go for it": [],
        "lgtm": [],
        "please delete these files": ["deleting"],
        "go on, and keep it small": [],
        "what is the capital of Peru?": [],
    }
    chat = Conversation(team)
    found = {
        text: chat.send("UserPromptSubmit", prompt=text, session_id=text).rules for text in expected
    }
    assert found == expected


def test_a_brief_selects_for_its_subagent_alone(repo, chat):
    repo.rule("rust", "relevance: Writing Rust", RULES["rust"][1])
    assert chat.tool("Agent", prompt="Satisfy the borrow checker").rules == []
    assert chat.subagent().send("SubagentStart").rules == ["rust"]


def test_a_runner_up_is_pointed_to_once(repo, chat):
    repo.rule("rust", "relevance: Writing Rust", RULES["rust"][1])
    repo.rule(
        "rust-kafka", "relevance: Kafka consumers in Rust", "Commit each offset with rdkafka."
    )
    said = chat.prompt("rust: no unwrap in this crate please")
    assert said.rules == ["rust"]
    assert "- .flow/rules/dynamic/rust-kafka.md: Kafka consumers in Rust" in said.context
    assert "rust-kafka" not in chat.prompt("rust: no unwrap in this crate please").context


def test_recent_activity_tips_a_weak_prompt(repo, chat):
    repo.rule("rust", "relevance: Writing Rust", "Follow the house style.")
    prompt = "this enum needs a trait and a lifetime"
    assert Conversation(repo, "idle").prompt(prompt).rules == []
    assert chat.read("src/lib.rs").rules == chat.bash("rustc -V").rules == []
    assert chat.prompt("go on").rules == []
    assert chat.prompt(prompt).rules == ["rust"]


def test_trigger_terms_count_for_one_version_of_a_rule(repo, chat):
    repo.rule("ledger", "relevance: Bookkeeping", "Both sides balance.")
    workspace = Workspace.around(repo.root)
    workspace.triggers.add({workspace.catalog().rules["ledger"].version: ["accrual", "month end"]})
    prompt = "the month end accrual does not balance"
    assert chat.prompt(prompt).rules == ["ledger"]
    repo.rule("ledger", "relevance: Lunch", "Both sides balance.")
    assert Conversation(repo, "later").prompt(prompt).rules == []


def test_it_can_be_switched_off(repo, chat):
    repo.rule("rust", "relevance: Writing Rust", RULES["rust"][1])
    repo.write(".flow/config.toml", "relevance.local = false")
    assert chat.prompt("run cargo clippy on the rust crate").rules == []


def test_a_long_rule_comes_in_the_sections_that_match(repo, chat):
    repo.write(".cursor/rules/pay.mdc", f"---\ndescription: Payments\n---\n{LONG}")
    first = chat.prompt("payments: handle stripe disputes").context
    assert "Dynamic Rule [pay] (in part)\n# Payments\nRead this first." in first
    assert "## On disputes" in first
    assert "[The rest is in .cursor/rules/pay.mdc: On pagination, On webhooks" in first
    assert chat.end_batch().raw == {}
    later = chat.prompt("and now the webhooks")
    assert (later.rules, later.context.count("## On")) == ([], 1)
    assert "Rule [pay] (continued)\n## On webhooks" in later.context


def test_a_teams_own_long_rule_arrives_whole_in_the_end(repo, chat):
    repo.rule("pay", "keywords: dispute", LONG)
    first, rest = chat.prompt("a dispute").context, chat.end_batch().context
    assert "## On disputes" in first
    assert [(first + rest).count(f"## On {part}") for part in PARTS] == [1] * len(PARTS)


def test_past_the_budget_rules_wait_for_the_next_turn(repo, chat):
    repo.write(".flow/config.toml", "rules.turn_budget = 5000")
    for name in "abc":
        repo.rule(name, "keywords: go", name * 3000)
    repo.rule("sql", "patterns: '*.sql'")
    said = chat.prompt("go")
    assert said.rules == ["a", "b"]
    assert "- .flow/rules/dynamic/c.md" in said.context
    assert chat.end_batch().raw == {}
    assert chat.write("a.sql").rules == ["sql"]
    assert chat.prompt("more").rules == ["c"]


def test_explain_tells_what_would_be_sent_and_why(repo):
    repo.rule("rust", "relevance: Writing Rust", RULES["rust"][1])
    repo.rule("sql", "patterns: db/**")
    repo.rule("later", "keywords: clippy\nphases: implementing")
    done = repo.flowrail("rules", "explain", "--prompt", "clippy is unhappy", "--path", "db/1.sql")
    sql, later, rust = done.stdout.splitlines()
    assert sql.split() == ["sql", "sent", "8", "tokens", "path", "db/1.sql"]
    assert 'keyword "clippy", but not for this agent or phase' in later
    assert 'topic rust, "clippy"' in rust
    assert "Give --prompt" in repo.flowrail("rules", "explain").stderr
