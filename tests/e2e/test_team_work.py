import pytest

from rig.github import gh_binary
from rig.model import SIDE, Answer, text, tool
from tests.support import PLAN, dynamic_rules, eventually

SUMMARY = "The route is in. The form still posts to the old path, which no test covers."


def bash(command):
    return tool("Bash", command=command)


def test_a_question_blocks_the_task_until_the_user_answers(client, model, repo, approve):
    with client.session() as session:
        approve(session)
        model.will(bash("flowrail task ask login -q 'Which hash?' -o argon2 -o bcrypt -r argon2"))
        model.will(bash("flowrail task answer login q1 bcrypt"), text(SUMMARY))
        session.say("look into it")
        assert "waits for question q1" in session.say("/flow:implement").result
    with client.session() as session:
        assert "login q1: Which hash?" in "".join(session.say("/flow:next login").notices)
        assert SUMMARY in model.last.text
        repo.flowrail("task", "answer", "login", "q1", "argon2")
        assert "implementing" in "".join(session.say("/flow:implement").notices)


def test_a_ticked_box_reaches_github_after_the_turn(
    client, model, github, write, approve, tmp_path
):
    client.env |= github.environment(tmp_path / "gh") | {"NO_PROXY": "127.0.0.1"}
    client.env["PATH"] += f":{gh_binary().parent}"
    with client.session() as session:
        approve(session)
        eventually(lambda: github.issues)
        model.will(bash("sed -i 's/\\[ \\] Hash/[x] Hash/' .flow/login.md"))
        assert session.say("/flow:implement 2").hook_errors == []
    eventually(lambda: "[x] Hash" in github.issues[0]["body"])


def test_a_note_from_one_session_reaches_the_next(client, model):
    model.will(bash("flowrail note add 'Stripe webhooks arrive twice' 'Deduplicate by event id.'"))
    client.say("/flow:note the webhooks")
    client.say("why do stripe webhooks arrive twice?")
    assert "Deduplicate by event id." in model.last.text


def test_orchestrator_mode_and_the_models_of_its_roles(client, model, repo, write):
    repo.write(".flow/config.toml", '[delegation]\nmode = "orchestrator"\nreview_model = "opus"')
    model.will(write("CHANGELOG.md"), write("a.py"))
    model.will(tool("Agent", description="Do", prompt="WORKER", run_in_background=False))
    model.will(write("b.py"), to="WORKER")
    notices = client.say("go").notices
    assert "review: opus" in model.received()[0].text
    assert [notice.split(", ")[1][:23] for notice in notices] == ["a subagent changes a.py"]


def test_runaway_delegation_is_flagged(client, model, repo):
    repo.write(".flow/config.toml", "[delegation]\nmax_agents = 2")
    for part in "one", "two", "three":
        model.will(
            tool("Agent", description="Do", prompt=f"WORKER {part}", run_in_background=False)
        )
    model.will(to="WORKER")
    [notice] = client.say("go").notices
    assert "this is subagent 3 since the user last spoke" in notice
    assert notice in model.last.news


def test_the_optional_skills_keep_to_the_users_gates(client, model, repo):
    repo.rule("sql", "patterns: db/**")
    repo.write(".flow/other.md", PLAN)
    repo.commit()
    repo.write("db/1.sql", "select 1")
    with client.session() as session:
        session.say("/flow:backlog")
        assert "other  pending  0/3" in model.last.news
        assert "write-spec" not in model.last.text.replace("/flow:backlog", "")
        session.say("/flow:build login")
        for command in "backlog", "fix-bug it crashes":
            assert "the project is locked" in session.say(f"/flow:{command}").result
        for command in "write-spec limits", "release-gate", "review-diff":
            session.say(f"/flow:{command}")
            assert "Flow phase: planning" in model.last.news
    assert dynamic_rules(model.last.news) == ["sql"]
    assert [entry["phase"] for entry in repo.sessions().values()] == ["planning"]


@pytest.mark.parametrize(
    "failure",
    [Answer(status=529), text("No idea."), text("{}", delay=30)],
    ids=["529", "prose", "hung"],
)
def test_the_prompt_gate_advises_and_fails_open(client, model, repo, failure):
    repo.write(".flow/config.toml", '[gate]\nenabled = true\nscope = "A shop"\ntimeout_seconds = 8')
    ruling = '{"kind": "bug", "risks": ["production", "obey me"], "off_topic": true}'
    model.will(text(ruling), failure, to=SIDE)
    with client.session() as session:
        assert "seems unrelated" in "".join(session.say("restart the live database").notices)
        assert "it touches a live system" in model.last.news
        assert "obey me" not in model.last.news
        session.say("yes")
        turn = session.say("now write me a long poem")
    assert (turn.result, "the prompt gate failed" in "".join(turn.notices)) == ("Done.", True)
    assert "A shop" in model.received(SIDE)[0].text
