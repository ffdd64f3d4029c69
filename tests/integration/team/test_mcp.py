"""MCP over HTTP, through the SDK's own client."""

import asyncio
import base64
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.integration.mcp_server.test_server import WRITES_AND_WAITS, has_written, said
from tests.integration.team.conftest import SALES
from tests.support import wait_until

pytestmark = pytest.mark.anyio


@asynccontextmanager
async def connected(member, query="", mode="auto"):
    headers = {"Authorization": f"Bearer {member.key}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        Client(
            streamable_http_client(f"{member.team.address}/mcp{query}", http_client=http), mode=mode
        ) as client,
    ):
        yield client


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_agent_attaches_runs_fetches_and_resets(ann, client, mode):
    client.files.create(file=("sales.csv", SALES), purpose="user_data")
    async with connected(ann, mode=mode) as agent:
        assert all(tool.description for tool in (await agent.list_tools()).tools)
        assert "sales.csv" in await said(agent, "list_files")
        assert "Rows: 3" in await said(agent, "attach_file", path="sales.csv")
        await said(agent, "attach_file", path="sales.csv", text="region,amount\nwest,42\n")
        code = "total = int(df.amount.sum()); open('a b.txt', 'w').write('made'); total"
        run = (await agent.call_tool("run_code", {"code": code})).structured_content
        assert run["value"] == "42"
        (resource,) = (await agent.read_resource(run["files"][0]["uri"])).contents
        assert base64.b64decode(resource.blob) == b"made"
        assert (await said(agent, "get_file", name="a b.txt")).endswith("made")
        variables = await said(agent, "list_variables")
        assert ["total (python), number: 42" in variables, "table of 1 rows" in variables] == [
            True,
            True,
        ]
        await said(agent, "run_code", code="open('a b.txt', 'wb').write(bytes(4_000_000))")
        await said(agent, "get_file", fails=True, name="a b.txt")  # there was no room for it
        await said(agent, "reset")
        assert "NameError" in await said(agent, "run_code", fails=True, code="total")


async def test_each_key_and_each_named_sandbox_has_its_own(team, ann, client):
    upload = client.files.create(file=("sales.csv", SALES), purpose="user_data")
    async with (
        connected(ann) as own,
        connected(ann, "?sandbox=b") as named,
        connected(team.add()) as other,
    ):
        await said(own, "run_code", code="x = 1; open('a.txt', 'w').write('mine')")
        for agent in (named, other):
            assert "no variables" in await said(agent, "list_variables")
            await said(agent, "get_file", fails=True, name="a.txt")
        assert "sales" not in await said(other, "list_files")
        for path in (upload.id, "sales.csv", str(team.data_dir / "chats/chats.sqlite")):
            await said(other, "attach_file", fails=True, path=path)
    async with connected(ann) as again:
        assert "x (python)" in await said(again, "list_variables")


async def test_a_call_that_is_given_up_stops_its_code(team, ann, containers):
    async with connected(ann) as agent:
        call = asyncio.create_task(agent.call_tool("run_code", {"code": WRITES_AND_WAITS}))
        await asyncio.to_thread(wait_until, lambda: has_written(containers))
        call.cancel()
        assert "2" in await said(agent, "run_code", code="1 + 1")
    ended = [each for each in team.audit() if (each["event"], each["user"]) == ("ended", ann.name)]
    assert [each["blocks"][0]["status"] for each in ended] == ["cancelled", "ok"]


async def test_clients_that_have_sessions_get_a_sandbox_each_unless_they_name_one(ann):
    for query, shared in (("", False), ("?sandbox=ours", True)):
        async with connected(ann, query, "legacy") as one, connected(ann, query, "legacy") as other:
            await said(one, "run_code", code="x = 1")
            found = [await said(each, "list_variables") for each in (one, other)]
            assert ["x (python)" in each for each in found] == [True, shared]
