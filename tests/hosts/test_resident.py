import asyncio
import json
import os
import subprocess
import sys
import threading
import time

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from flowrail.hosts import resident, turnstile
from rig.model import SIDE, text
from tests.support import eventually

ENGINE = [sys.executable, "-m", "flowrail", "engine"]


def test_the_official_client_can_talk_to_it(repo):
    env = os.environ | {"CLAUDE_PROJECT_DIR": str(repo.root)}
    server = StdioServerParameters(command=ENGINE[0], args=ENGINE[1:], env=env)
    write = json.dumps({"file_path": str(repo / ".flow/SESSIONS.json")})
    event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": write}

    async def talk():
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            listed = await session.list_tools()
            return (
                listed,
                await session.call_tool("hook", {}),
                await session.call_tool("hook", event),
            )

    listed, malformed, answered = asyncio.run(talk())
    assert listed.tools == []
    assert malformed.is_error
    assert '"permissionDecision": "deny"' in answered.content[0].text


def test_a_checkpoint_holds_up_no_other_event_and_can_be_cancelled(repo, chat, model):
    chat.reach("planned")
    repo.rule("money", "relevance: Money")
    model.side_answer = text('{"rules": []}', delay=1)
    env = os.environ | {
        "FLOW_RELEVANCE": "api",
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "scripted",
    }

    def send(**message):
        print(json.dumps(message), file=engine.stdin, flush=True)

    def hook(number, name, **fields):
        arguments = chat.fields | fields | {"hook_event_name": name}
        send(id=number, method="tools/call", params={"name": "hook", "arguments": arguments})

    pipe = subprocess.PIPE
    with subprocess.Popen(ENGINE, env=env, stdin=pipe, stdout=pipe, text=True) as engine:
        hook(1, "UserPromptExpansion", command_name="flow:implement")
        print("not json", file=engine.stdin)
        hook(2, "PostToolBatch")
        send(method="notifications/cancelled", params={"requestId": 1})
        eventually(lambda: model.received(SIDE))
        replies = engine.communicate()[0].splitlines()
    assert [json.loads(reply)["id"] for reply in replies] == [None, 2, 1]
    assert chat.entry["phase"] == "planned"


def test_a_prompt_does_not_overtake_one_that_the_client_gave_up_on(repo):
    handled = []

    class SlowHooks(resident.ClaudeHooks):
        def answer(self, arguments, is_cancelled):
            time.sleep(0.05 * (arguments["prompt"] == "blocked"))
            handled.append(arguments["prompt"])
            return {}

    repo.write(".flow/config.toml", "[gate]\nenabled = true")
    server = resident.Server(hooks := SlowHooks())
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(repo.root)}
    assert hooks.may_wait(event)
    for number, prompt in enumerate(["blocked", "next"]):
        server._start_hook(number, event | {"prompt": prompt})
    eventually(lambda: len(handled) == 2)
    assert handled == ["blocked", "next"]


def test_a_second_subagent_is_let_through_once_the_first_has_started(repo, monkeypatch):
    monkeypatch.setattr(turnstile, "PATIENCE_SECONDS", 60)
    hooks, common = resident.ClaudeHooks(), {"session_id": "s", "cwd": str(repo.root)}
    call = {"hook_event_name": "PreToolUse", "tool_name": "Agent", "tool_input": '{"prompt": "a"}'}
    assert hooks.may_wait(call)
    hooks.answer(common | call, bool)
    second = threading.Thread(target=hooks.answer, args=(common | call, bool), daemon=True)
    second.start()
    second.join(0.2)
    assert second.is_alive()
    hooks.answer(common | {"hook_event_name": "SubagentStart", "agent_id": "a1"}, bool)
    second.join(30)
    assert not second.is_alive()
