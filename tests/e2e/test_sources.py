from rig.model import SIDE, text, tool
from tests.support import dynamic_rules, eventually

PODS = "---\ndescription: Kubernetes\nglobs: **/*\n---\nEvery pod sets limits. No kubectl edit."


def test_other_tools_rules_reach_the_first_request(client, model, repo, write):
    repo.write(".cursor/rules/pods.mdc", PODS)
    repo.write(
        ".github/instructions/css.instructions.md", "---\napplyTo: '**/*.css'\n---\nUse rem."
    )
    repo.write("web/.flow/rules/always/web.md", "The web package is strict.")
    model.will(write("web/a.css", "first"), write("web/a.css", "second"))
    client.say("the worker is in ImagePullBackOff")
    assert dynamic_rules(model.received()[0].text) == ["pods"]
    assert sorted(dynamic_rules(model.received()[1].news)) == ["css", "web"]
    assert (repo / "web/a.css").read_text() == "second"


def test_what_the_client_loads_arrives_once(client, model, repo):
    repo.write(".flow/rules/always/money.md", "Amounts are whole cents.")
    repo.flowrail("rules", "export")
    model.will(tool("Agent", subagent_type="Explore", description="a", prompt="SCOUT it"))
    model.will(text("Done."), to="SCOUT")
    client.say("hello")
    assert model.received()[0].text.count("Amounts are whole cents.") == 1
    assert model.received("SCOUT")[0].text.count("Amounts are whole cents.") == 1
    repo.write("CLAUDE.md", "Now the client leaves AGENTS.md alone.")
    client.say("hello")
    assert model.last.text.count("Amounts are whole cents.") == 1


def test_the_model_gets_the_undecided_rules_and_writes_their_terms_once(client, model, repo):
    repo.write(".cursor/rules/pods.mdc", PODS)
    repo.rule("books", "relevance: Bookkeeping", "Both sides balance.")
    model.side_answer = text('{"rules": [], "terms": {"books": ["accrual", "month end"]}}')
    for count, prompt in enumerate(["kubectl hangs", "hello"], 1):
        with client.session() as session:
            session.say(prompt)
            eventually(lambda: "haiku  " in session.say("/flow:rules-status").result)
        assert len(model.received(SIDE)) == count
    first, second = (request.text for request in model.received(SIDE))
    assert '"pods"' not in first
    assert (first.count('"books"'), second.count('"books"')) == (2, 1)
    client.say("the month end accrual does not balance")
    assert dynamic_rules(model.last.text) == ["books"]
