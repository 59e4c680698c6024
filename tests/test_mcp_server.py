import asyncio
import json
import os
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support import Repo

TASK = {"id": "pay", "why": "We need to take people's money.", "what": "A route", "items": ["Add"]}


def talk(repo, *calls):
    command = ["-m", "flowrail", "mcp"]
    server = StdioServerParameters(
        command=sys.executable, args=command, env=dict(os.environ), cwd=repo.root
    )

    async def session():
        async with stdio_client(server) as streams, ClientSession(*streams) as client:
            await client.initialize()
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(name, arguments) for name, arguments in calls]

    tools, results = asyncio.run(session())
    return tools, [("error: " * result.is_error) + result.content[0].text for result in results]


def test_its_schemas_are_small_and_hold_no_verb_that_opens_a_gate(repo):
    tools, results = talk(
        repo,
        ("task", {"action": "create", **TASK}),
        ("task", {"action": "ask", "id": "pay", "question": "Which?"}),
        ("task", {"action": "answer", "id": "pay"}),
        ("task", {"action": "archive", "id": "pay", "waiver": "None needed"}),
        ("task", {"action": "list"}),
        ("note", {"action": "add", "title": "Cents are integers"}),
        ("note", {"action": "propose_rule", "id": "cents-are-integers"}),
        ("note", {"action": "search", "text": "cents"}),
        ("status", {}),
    )
    listed = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]
    assert len(json.dumps(listed)) <= 4096
    assert [result.startswith("error") for result in results] == [0, 0, 1, 1, 0, 0, 0, 0, 0]
    assert "1 open question" in results[3]
    assert json.loads(results[4])[0]["status"] == "blocked"
    assert not (repo / ".flow/rules").exists()
    assert "Notes: 1" in results[-1]


def test_a_path_chooses_the_project_and_its_rules(repo):
    inner = Repo(repo / "services/billing")
    inner.rule("money", "patterns: src/**")
    repo.write("web/.flow/rules/always/css.md", "Use tokens.")
    _, results = talk(
        repo,
        ("task", {"action": "create", "path": "services/billing/src/new.py", **TASK}),
        ("rules", {"path": str(inner / "src/new.py")}),
        ("rules", {"path": "web/a.css"}),
        ("status", {"path": "../"}),
    )
    assert (inner / ".flow/pay.md").exists()
    assert results[1] == "Dynamic Rule [money]\nText of money."
    assert "Use tokens." in results[2]
    assert "outside the folders" in results[3]
