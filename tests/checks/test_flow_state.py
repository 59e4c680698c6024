import json

import pytest

from tests.support import Conversation, lines


def test_the_shell_cannot_reach_flows_state(free, tmp_path):
    commands = lines(f"""
        echo '{{}}' > .flow/SESSIONS.json
        python -c "open('.flow/SESSIONS.json', 'w')"
        cd .flow && rm -f *.json
        own-tool .flow/SESSIONS.json
        rm -rf {tmp_path}/state/flowrail/x
        echo '{{}}' | uv run python -m flowrail hook
        sh /plugins/flow/hooks/launch.sh hook UserPromptExpansion
    """)
    assert [c for c in commands if "flow-state" not in free.bash(c).checks] == []
    assert free.bash("jq . .flow/SESSIONS.json; echo flowrail hook").decision == "pass"


@pytest.mark.parametrize(
    ("tool", "arguments", "denied"),
    [
        ("Bash", {"command": "claude -p /flow:implement --resume abc"}, True),
        ("Bash", {"command": "echo /approve | claude -c"}, True),
        ("Bash", {"command": "tmux send-keys -t a '/flow:reset' Enter"}, True),
        ("CronCreate", {"cron": "* * * * *", "prompt": "/flow:implement"}, True),
        ("ScheduleWakeup", {"prompt": "/loop 5m /flow:approve"}, True),
        ("SendMessage", {"to": "a", "message": " /flow:next login.md"}, True),
        ("SendMessage", {"to": "a", "message": "We wait for /flow:implement"}, False),
        ("CronCreate", {"prompt": "/flow:phase"}, False),
    ],
)
def test_only_the_user_types_a_gate(locked, tool, arguments, denied):
    assert (locked.tool(tool, **arguments).checks == ["user-gates"]) == denied


def test_changes_to_flows_settings_and_rules_are_put_to_the_user(shop):
    shop.rule("old", "keywords: [zebra]")
    chat = Conversation(shop)
    names = ".flow/config.toml", ".flow/contract.yaml", ".flow/rules/dynamic/old.md"
    for name in *names, ".flow/config.local.toml", ".claude/guards.config.json":
        assert chat.write(name).checks == chat.bash(f"echo >> {name}").checks == ["flow-settings"]
    for command in "mv .flow/rules /tmp", "sed -i d .flow/rules/*/*", "claude plugin disable flow":
        assert chat.bash(command).checks == ["flow-settings"]
    for command in "cp -r /tmp/a/. .flow/", "find . -name '*.md' | xargs sed -i d":
        assert chat.bash(command).checks == ["flow-settings"]
    assert chat.bash("mkdir -p .flow/rules; grep -rl a . | xargs sed -i d").decision == "pass"
    assert chat.write(".flow/rules/dynamic/new.md").decision == "pass"
    assert chat.reach("planning").write(".flow/rules/dynamic/old.md").decision == "ask"


@pytest.mark.parametrize("name", [".claude/settings.json", "~/.claude/settings.local.json"])
def test_only_settings_that_switch_hooks_off_are_put_to_the_user(shop, name, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    on = {"enabledPlugins": {"flow@flow": True}}
    path = str(shop.write(name.replace("~", str(tmp_path / "home")), json.dumps(on)))
    chat = Conversation(shop)

    def write(settings):
        return chat.tool("Write", file_path=path, content=json.dumps(settings)).decision

    assert write(on | {"model": "a"}) == "pass"
    assert write(on | {"disableAllHooks": True}) == write({}) == "ask"
    assert (
        chat.tool("Edit", file_path=path, old_string="true", new_string="false").decision == "ask"
    )
    assert chat.bash(f"sed -i s/a/b/ {name}").decision == "ask"
