from rig.model import SIDE, tool
from tests.support import dynamic_rules

CORE_ONLY = """checks:
  - pattern: $X as any
    files: ["core/**/*.{ts,tsx}", "!**/*.stories.tsx"]
    action: deny
    message: Narrow the type instead.
  - command: npm install
    action: deny
    message: We use pnpm."""


def test_a_check_stops_the_mistake_and_brings_its_rule(client, model, repo, write):
    repo.rule("strict", CORE_ONLY)
    model.will(write("core/a.ts", "x as any"), tool("Bash", command="false && npm install"))
    client.say("go")
    assert "Narrow the type instead." in model.received()[1].news
    assert "We use pnpm." in model.last.news
    assert dynamic_rules(model.last.text) == ["strict"]
    assert not (repo / "core/a.ts").exists()


def test_a_check_leaves_other_files_alone_and_calls_no_model(client, model, repo, write):
    repo.rule("strict", CORE_ONLY)
    model.will(write("site/Hero.tsx", "x as any") & write("core/A.stories.tsx", "x as any"))
    client.say("go")
    assert (repo / "site/Hero.tsx").exists()
    assert (repo / "core/A.stories.tsx").exists()
    assert (dynamic_rules(model.last.text), model.received(SIDE)) == ([], [])


def test_an_exemption_by_the_agent_waits_for_the_user(client, model, repo, write):
    repo.rule("strict", CORE_ONLY)
    model.will(write("core/a.ts", "x as any // flow-ignore strict: no types"))
    client.say("go")
    assert "this exempts code from the rule" in model.last.news
    assert not (repo / "core/a.ts").exists()


def test_what_a_command_wrote_is_checked_afterwards(client, model, repo):
    repo.rule("strict", CORE_ONLY)
    repo.write("core/a.ts", "old as any\nx as string\n")
    model.will(tool("Bash", command="sed -i s/string/any/ core/*.ts"), tool("Bash", command="ls"))
    turn = client.say("go")
    assert model.last.text.count("core/a.ts:2: x as any") == 1
    assert "core/a.ts:1" not in model.last.text
    assert "already written" in "".join(turn.notices)


def test_a_path_check_and_a_scripts_unnamed_writes(client, model, repo, write):
    repo.rule("strict", f"{CORE_ONLY}\n  - path: gen/**\n    action: deny")
    repo.write("core/a.ts", "x as string\n")
    repo.write(
        "fix.patch", "--- a/core/a.ts\n+++ b/core/a.ts\n@@ -1 +1 @@\n-x as string\n+x as any\n"
    )
    repo.commit()
    model.will(write("gen/a.txt"), tool("Bash", command="git apply fix.patch"))
    client.say("go")
    assert not (repo / "gen/a.txt").exists()
    assert "core/a.ts:1: x as any" in model.last.news


def test_open_warnings_go_back_to_the_developer_agent(client, model, repo, write):
    repo.flowrail("init")
    brief = {"prompt": "WORKER", "subagent_type": "flow-dev", "run_in_background": False}
    model.will(tool("Agent", description="Build it", **brief))
    model.will(write("a.ts", "let a: any"), to="WORKER")
    client.say("go")
    assert sum("still break these rules" in each.news for each in model.received("WORKER")) == 2


def test_open_warnings_go_back_to_an_implementing_session_twice_at_most(
    client, model, repo, write, approve
):
    repo.rule("todo", "checks:\n  - regex: TODO")
    with client.session() as session:
        approve(session)
        model.will(write("a.py", "# TODO"), write("b.py", "# TODO"), write("b.py", "done = 1"))
        turn = session.say("/flow:implement")
    assert sum("still break these rules" in each.news for each in model.received()) == 2
    assert "a.py:1: # TODO" in model.last.news
    assert "b.py" not in model.last.news
    assert turn.hook_errors == []
