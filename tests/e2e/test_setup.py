from rig.model import tool


def test_init_proposes_and_the_accepted_gates_stop_the_agents_commit(client, model, repo):
    repo.write("shop.py", "breakpoint()\n")
    model.will(tool("Bash", command="flowrail init --dry-run"))
    client.say("/flow:init")
    assert "Languages: Python (1 file)" in model.last.news
    assert ".flow/config.toml" in (repo / ".flow/manifest.json").read_text()
    assert not (repo / ".flow/gates.sh").exists()

    repo.flowrail("init", "--rules", "--hooks")
    commit = "git add shop.py && git -c user.name=T -c user.email=t@example.com commit -m Add"
    model.will(tool("Bash", command=commit))
    client.say("commit it")
    assert "Flow: failed: rules in ." in model.last.news
