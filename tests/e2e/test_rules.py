import json
from dataclasses import replace

import pytest

from rig.model import text, tool
from tests.support import SHIPPED, always_rules, dynamic_rules

FOR_SUBAGENTS = [name for name in SHIPPED if name != "delegation"]


def delegate(brief, kind="general-purpose"):
    return tool(
        "Agent", description="work", prompt=brief, subagent_type=kind, run_in_background=False
    )


def test_shipped_rules_apply_and_nothing_is_written(client, model, repo):
    model.will(tool("Bash", command="ls"))
    turn = client.say("hello")
    assert always_rules(model.received()[0].text) == SHIPPED
    assert len(SHIPPED) == 8
    assert [path.name for path in repo.root.iterdir()] == [".git"]
    assert (turn.notices, turn.hook_errors) == ([], [])


def test_rules_are_kept_on_resume_and_return_after_compaction_and_clear(client, model, repo):
    repo.flowrail("init")
    repo.rule("pay", "keywords: payment")
    session_id = client.say("fix payments").session_id
    with client.session("--resume", session_id) as session:
        session.say("more on payments")
        assert (always_rules(model.last.text), dynamic_rules(model.last.text)) == (SHIPPED, ["pay"])
        session.say("/compact")
        session.say("go on")
        assert "fix payments" not in model.last.text
        assert (always_rules(model.last.text), dynamic_rules(model.last.text)) == (SHIPPED, ["pay"])
        session.say("/clear")
        session.say("something else")
        assert (always_rules(model.last.text), dynamic_rules(model.last.text)) == (SHIPPED, [])


@pytest.mark.parametrize("kind", ["Explore", "Plan", "general-purpose"])
def test_a_subagent_gets_the_coding_rules_but_not_the_main_agents(client, model, kind):
    model.will(delegate("WORKER", kind))
    model.will(to="WORKER")
    client.say("go")
    assert always_rules(model.received("WORKER")[0].text) == FOR_SUBAGENTS


def test_parallel_subagents_get_the_parents_selection_and_their_own(client, model, repo):
    for name in "payment", "docker", "cache":
        repo.rule(name, f"keywords: {name}")
    repo.rule("sql", "patterns: db/**")
    model.will(delegate("ONE: fix Docker") & delegate("TWO: caching in db/a.sql."))
    model.will(to="ONE")
    model.will(to="TWO")
    client.say("payments are slow")
    assert set(dynamic_rules(model.received("ONE")[0].text)) == {"payment", "docker"}
    assert set(dynamic_rules(model.received("TWO")[0].text)) == {"payment", "cache", "sql"}


def test_a_compacted_subagent_gets_its_rules_again(client, model):
    step = tool("Bash", command="true")
    full = replace(step, input_tokens=990_000)
    model.will(delegate("WORKER"))
    model.will(step, step, full, text("<summary>WORKER so far</summary>"), to="WORKER")
    client.say("go")
    assert "WORKER so far" in model.received("WORKER")[-1].text
    assert always_rules(model.received("WORKER")[-1].text) == FOR_SUBAGENTS
    assert always_rules(model.last.text) == SHIPPED


def test_the_rule_comes_before_every_write_of_a_parallel_batch(client, model, repo, write):
    repo.rule("sql", "patterns: db/**/*.sql", "Name every constraint.")
    batch = write("db/007.sql") & write("db/008.sql") & write("notes.txt")
    with client.session() as session:
        model.will(batch)
        session.say("go")
        assert "Dynamic Rule [sql]\nName every constraint." in model.last.news
        assert not (repo / "db").exists()
        assert (repo / "notes.txt").exists()
    model.will(batch, write("db/007.sql", "mended") & write("db/008.sql"))
    client.say("go")
    assert (repo / "db/007.sql").read_text() == "mended"
    assert (repo / "db/008.sql").exists()
    assert dynamic_rules(model.last.text) == ["sql"]


def test_a_read_in_the_same_batch_does_not_count_as_having_seen_the_rule(
    client, model, repo, write
):
    repo.rule("sql", "patterns: db/**")
    model.will(tool("Read", file_path=str(repo.write("db/1.sql", "x"))) & write("db/2.sql"))
    client.say("go")
    assert dynamic_rules(model.last.text) == ["sql"]
    assert not (repo / "db/2.sql").exists()


def test_parallel_reads_bring_a_rule_once(client, model, repo):
    repo.rule("sql", "patterns: db/**")
    one, two, three = (tool("Read", file_path=str(repo.write(f"db/{n}", "x"))) for n in "123")
    model.will(one & two & three)
    client.say("go")
    assert dynamic_rules(model.last.text) == ["sql"]


def test_rules_past_the_cap_all_arrive_whole(client, model, repo):
    bodies = [f"start{n} {'🙂' * 490} end{n}" for n in range(15)]
    for number, body in enumerate(bodies):
        repo.rule(f"rule{number}", "keywords: payment", body)
    model.will(tool("Bash", command="true"))
    client.say("payment")
    assert 0 < len(dynamic_rules(model.received()[0].text)) < 15
    assert [model.last.text.count(body) for body in bodies] == [1] * 15


def test_a_rule_longer_than_any_reply_arrives_before_its_write(client, model, repo, write):
    lines = [f"Line {number} of a very long rule." for number in range(1800)]
    repo.rule("long", "patterns: db/**", "\n".join(lines))
    model.will(write("db/1.sql"), write("db/1.sql"))
    client.say("go")
    assert all(line in model.received()[1].text for line in lines)
    assert (repo / "db/1.sql").exists()


def test_edits_and_reloads_send_a_rule_again(client, model, repo):
    repo.rule("pay", "keywords: payment", "Use cents.")
    with client.session() as session:
        session.say("payment")
        repo.rule("pay", "keywords: payment", "Use Money.")
        session.say("and now")
        assert "Use Money." in model.last.news
        session.say("/flow:reload-rules")
        assert dynamic_rules(model.last.news) == ["pay"]


def test_a_refused_command_does_not_swallow_rules(client, model, repo):
    repo.rule("pay", "keywords: payment")
    with client.session() as session:
        session.say("/flow:approve payment")
        session.say("payment")
    assert dynamic_rules(model.last.text) == ["pay"]


@pytest.mark.parametrize("locale", ["C", "en_US.ISO-8859-1"])
def test_files_from_windows_in_a_locale_that_is_not_utf8(client, model, repo, write, locale):
    client.env |= {"LANG": locale, "LC_ALL": locale}
    rule = "\ufeff---\r\nkeywords: 決済\r\npatterns: données/**\r\n---\r\n金額は整数で。\r\n"
    repo.write(".flow/rules/dynamic/決済.md", rule)
    model.will(write("données/é.txt"))
    turn = client.say("決済を直して")
    assert "Dynamic Rule [決済]\n金額は整数で。" in model.received()[0].text
    assert (turn.notices, turn.hook_errors) == ([], [])


def test_unusual_patterns_match_and_a_mistyped_key_is_reported(client, model, repo):
    repo.rule("dot", 'patterns: ["./src/**"]')
    repo.rule("route", 'patterns: ["app/[id]/**"]')
    repo.rule("typo", 'pattern: "lib/**"')
    model.will(*(tool("Read", file_path=str(repo.write(n, "x"))) for n in ("src/a", "app/[id]/b")))
    [notice] = client.say("go").notices
    assert dynamic_rules(model.last.text) == ["dot", "route"]
    assert "typo.md:2: `pattern` is not a rule key. Did you mean `patterns`?" in notice
    assert "Text of typo" not in model.last.text


def test_added_type_escapes_are_reported_and_old_ones_are_not(client, model, repo, write):
    filler = "export const line = 1;\n" * 9000
    path = str(repo.write("a.ts", f"let old: any;\nlet fresh: number;\n{filler}"))
    model.will(
        tool("Read", file_path=path, limit=5),
        tool("Edit", file_path=path, old_string="fresh: number", new_string="fresh: any"),
        write("a.ts", f"let old: any;\nlet fresh: any;\n{filler}// any day now\n"),
    )
    client.say("go")
    edited, rewritten = model.received()[2:]
    assert "a.ts:2: let fresh: any;" in edited.news
    assert "a.ts:1" not in edited.news
    assert "any day now" in (repo / "a.ts").read_text()
    assert "type-safety" not in rewritten.news


@pytest.mark.parametrize("first_prompt", ["hello", "/flow:build login"])
def test_the_context_budget(client, model, repo, first_prompt):
    def sizes():
        start = len(model.received())
        with client.session() as session:
            for prompt in [first_prompt, *["go on"] * 9]:
                session.say(prompt)
        bodies = (request.body for request in model.received()[start:])
        return [len(json.dumps([b["system"], b["tools"], b["messages"]])) for b in bodies]

    client.plugins, plugins = [], client.plugins
    without = sizes()
    client.plugins = plugins
    repo.flowrail("init")
    added = [size - base for size, base in zip(sizes(), without, strict=True)]
    print(f"added to the first request: {added[0]}, and by the tenth: {added[9]}")
    assert added[0] <= 5000
    assert added[9] <= 7000
