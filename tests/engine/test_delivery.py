from concurrent.futures import ThreadPoolExecutor

from tests.support import Conversation, always_rules


def test_a_rule_is_sent_once(repo, chat):
    repo.rule("pay", "keywords: payment\npatterns: pay/**")
    assert chat.prompt("payments").rules == ["pay"]
    assert chat.prompt("payments").rules == chat.read("pay/a").rules == []
    assert not chat.write("pay/a").denied
    assert chat.start("resume").rules == []
    assert chat.start("compact").rules == ["pay"]


def test_racing_engines_send_a_rule_once(repo):
    repo.rule("pay", "patterns: pay/**")
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda _: Conversation(repo).read("pay/a").rules, range(16))
    assert [name for names in replies for name in names] == ["pay"]


def test_the_most_specific_rules_come_first(repo, chat):
    for name, header in {
        "a-everything": "patterns: ['**', '!a']",
        "b-keyword": "keywords: orders",
        "c-language": "patterns: '*.sql'",
        "d-folder": "patterns: db/migrations/*.sql",
    }.items():
        repo.rule(name, header, "x" * 4000)
    assert chat.read("db/migrations/orders.sql").rules == ["d-folder", "c-language"]
    assert chat.end_batch().rules == ["a-everything", "b-keyword"]


def test_signals(repo, chat):
    for name in "shop", "docker", "content", "invoice":
        repo.rule(name, f"keywords: {name}")
    for name in "css", "sql":
        repo.rule(name, f"patterns: '*.{name}'")
    assert chat.write("a.txt").rules == []  # Not the project's folder, nor an argument's name.
    assert chat.prompt("<task-notification>docker</task-notification>").raw == {}
    assert chat.tool("mcp__ci__run", steps=[{"run": "docker build"}]).rules == ["docker"]
    assert chat.tool("Glob", pattern="**/*.css").rules == ["css"]
    assert chat.prompt("look at @db/1.sql.").rules == ["sql"]
    assert chat.command("build", "invoices").rules == ["invoice"]


def test_audience_and_phases_narrow_a_rule(repo, chat):
    repo.rule("workers", "keywords: go\naudience: subagents")
    repo.rule("explorers", "audience: [Explore]", kind="always")
    repo.rule("later", "keywords: go\nphases: implementing")
    repo.rule("main-sql", "patterns: '*.sql'\naudience: main")
    assert chat.prompt("go").rules == []
    worker = chat.subagent()
    started = worker.send("SubagentStart")
    assert (started.rules, always_rules(started.context)) == (["workers"], [])
    assert not worker.write("a.sql").denied
    assert always_rules(chat.subagent("a2", "Explore").send("SubagentStart").context) == [
        "explorers"
    ]
    assert chat.reach("planned").command("implement").rules == ["later"]


def test_each_agent_is_refused_once(repo, chat):
    repo.rule("sql", "patterns: '*.sql'")
    for agent in chat.subagent(), chat:
        first, second = agent.write("a.sql"), agent.write("a.sql")
        assert (first.denied, first.rules, second.denied, second.rules) == (True, ["sql"], True, [])
        agent.end_batch()
        assert agent.write("a.sql").raw == {}


def test_an_edited_rule_comes_before_the_next_write(repo, chat):
    repo.rule("sql", "patterns: '*.sql'", "Old.")
    chat.read("a.sql")
    chat.end_batch()
    repo.rule("sql", "patterns: '*.sql'", "New.")
    assert "replaces the earlier text)\nNew." in chat.write("a.sql").reason


def test_the_refusal_can_be_switched_off(repo, chat):
    repo.rule("sql", "patterns: '*.sql'")
    repo.write(".flow/config.toml", "rules.before_write = false")
    said = chat.write("a.sql")
    assert (said.denied, said.rules) == (False, ["sql"])


def test_a_brief_paired_out_of_order_is_put_right(repo, chat, tmp_path):
    repo.rule("one", "keywords: one")
    repo.rule("two", "keywords: two")
    for name in "one", "two":
        chat.send("PreToolUse", tool_name="Agent", tool_use_id=name, tool_input={"prompt": name})
    worker = chat.subagent()
    worker.fields["transcript_path"] = str(tmp_path / "s1.jsonl")
    assert worker.send("SubagentStart").rules == ["one"]
    (tmp_path / "s1/subagents").mkdir(parents=True)
    (tmp_path / "s1/subagents/agent-a1.meta.json").write_text('{"toolUseId": "two"}')
    assert worker.read("a").rules == ["two"]


def test_a_fault_in_a_rule_is_told_once(repo, chat):
    repo.rule("typo", "keyword: a")
    assert chat.subagent().read("a").notice == ""
    assert "typo.md:2" in chat.read("a").notice
    assert chat.prompt("go").notice == ""


def test_losing_the_shipped_rules_is_told(repo, chat):
    repo.rule("first", "keywords: a")
    assert "/flow:init copies them in" in chat.end_batch().notice


def test_the_stop_check_cannot_loop(chat):
    developer, explorer = chat.subagent("a1", "flow-dev"), chat.subagent("a2", "Explore")
    developer.send("SubagentStart")
    explorer.send("SubagentStart")
    assert not developer.send("SubagentStop", stop_hook_active=True).blocked
    assert [developer.send("SubagentStop").blocked for _ in range(3)] == [True, False, False]
    assert not explorer.send("SubagentStop").blocked
