"""The real command, through the SDK's own client. No Ollama is running."""

import asyncio
import base64
import json
import os
import re
import signal
import subprocess
import sys
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

import docker.errors
import pytest
from mcp import Client, StdioServerParameters

from interpreter.sandbox.backends.docker.engine import Engine
from tests.support import COMMAND, heed_ctrl_c, wait_until

pytestmark = pytest.mark.usefixtures("containers")


WRITES_AND_WAITS = "import os\nopen('a', 'w').write('made')\nos.system('sleep 600')"


def has_written(containers):
    with closing(Engine()) as engine, suppress(docker.errors.APIError):  # it is yet to start
        return any("sleep 600" in str(engine.api.top(each)) for each in containers())
    return False


@asynccontextmanager
async def served(*arguments, mode="auto", **variables):
    server = StdioServerParameters(
        command=COMMAND[0],
        args=[*COMMAND[1:], "mcp", *map(str, arguments)],
        env=os.environ | variables,
    )
    async with Client(server, mode=mode, read_timeout_seconds=120) as client:
        yield client


async def said(client, tool, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result
    return result.content[0].text


@pytest.mark.anyio
async def test_an_agent_attaches_analyses_draws_and_resets(tmp_path):
    (tmp_path / "sales.csv").write_text("region;amount\nnorth;1,5\nsouth;2,5\n")
    async with served(tmp_path, "--out", tmp_path / "made") as client:
        tools = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        assert {name: list(schema["properties"]) for name, schema in tools.items()} == {
            "run_code": ["code", "language"],
            "list_variables": [],
            "get_file": ["name", "offset"],
            "list_files": ["folder"],
            "attach_file": ["path", "name", "read_as"],
            "reset": [],
        }
        assert "sales.csv (" in await said(client, "list_files")
        assert '`df`. Rows: 2.\nColumns: {"region"' in await said(
            client, "attach_file", path="sales.csv"
        )
        await said(client, "run_code", code="const six = 6", language="javascript")
        assert "value:\n42" in await said(client, "run_code", code="six * 7", language="javascript")

        code = "df.plot.bar()\nopen('posing.png', 'w').write('text')\nprint(df['amount'].sum())"
        text, image = (await client.call_tool("run_code", {"code": code})).content
        assert "stdout:\n4.0" in text.text
        assert "'posing.png', 4 bytes. Not shown" in text.text
        assert base64.b64decode(image.data) == (tmp_path / "made/chart-1.png").read_bytes()
        assert image.mime_type == "image/png"

        assert "`df_b`" in await said(client, "attach_file", path="sales.csv", name="b.csv")
        await said(client, "reset")
        assert "NameError" in await said(client, "run_code", fails=True, code="df")
        assert "value:\n[]" in await said(client, "run_code", code="import os; os.listdir()")


@pytest.mark.anyio
async def test_an_older_client_meets_limits_and_can_go_on():
    async with served("--timeout", 600, mode="legacy") as client:
        assert "No folder is shared" in await said(client, "attach_file", fails=True, path=__file__)
        assert "empty" in await said(client, "run_code", fails=True, code=" ")
        await said(client, "run_code", fails=True, code="1", language="ruby")
        assert len(await said(client, "run_code", code="print('x' * 500_000)")) < 13_000
        both = await asyncio.gather(*(said(client, "run_code", code=c) for c in ("x = 7", "[1]")))
        assert both == ["status: ok", "status: ok\n\nvalue:\n[1]"]
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.call_tool("run_code", {"code": "while True: pass"}), 0.5)
        assert "value:\n7" in await said(client, "run_code", code="x")


@pytest.mark.anyio
async def test_attaching_tells_of_what_an_earlier_sandbox_took_with_it(tmp_path, containers):
    (tmp_path / "a.txt").write_text("Hello")
    async with served(tmp_path, "--idle-timeout", 0.5) as client:
        await said(client, "run_code", code="import os; y = iter(n for n in os.urandom(9))")
        await said(client, "run_code", code="print(list(y))")
        await asyncio.to_thread(wait_until, lambda: not containers())
        assert "other values than before: 'y'" in await said(client, "attach_file", path="a.txt")


@pytest.mark.anyio
async def test_the_agent_hears_why_docker_failed(tmp_path):
    async with served(DOCKER_HOST=f"unix://{tmp_path}/absent.sock") as client:
        assert "Docker is not" in await said(client, "run_code", fails=True, code="1")


@pytest.mark.parametrize("ending", ["hang up", "killed", signal.SIGINT, signal.SIGTERM])
def test_it_ends_in_the_middle_of_a_call_and_leaves_only_its_files(containers, tmp_path, ending):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    call = {"name": "run_code", "arguments": {"code": WRITES_AND_WAITS}}
    messages = [
        {
            "id": 1,
            "method": "initialize",
            "params": hello | {"clientInfo": {"name": "", "version": ""}},
        },
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    with subprocess.Popen(
        [*COMMAND, "mcp", "--timeout", "600", "--out", tmp_path],
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        text=True,
        preexec_fn=heed_ctrl_c,
    ) as server:
        try:
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            wait_until(lambda: has_written(containers))
            if ending == "killed":  # a client's end closes both pipes at once
                server.stdout.close()
            server.stdin.close() if isinstance(ending, str) else server.send_signal(ending)
            assert (server.wait(30), server.stderr.read()) == (
                0 if isinstance(ending, str) else 130,
                "",
            )
        finally:
            server.kill()
    assert (tmp_path / "a").read_text() == "made"


@pytest.mark.anyio
async def test_a_cancelled_calls_files_are_saved(containers, tmp_path):
    async with served("--timeout", 600, "--out", tmp_path) as client:
        call = asyncio.create_task(client.call_tool("run_code", {"code": WRITES_AND_WAITS}))
        await asyncio.to_thread(wait_until, lambda: has_written(containers))
        call.cancel()
        await asyncio.to_thread(wait_until, (tmp_path / "a").exists)
        assert await said(client, "run_code", code="1") == "status: ok\n\nvalue:\n1"
    assert [file.read_text() for file in tmp_path.iterdir()] == ["made"]


@pytest.mark.anyio
async def test_all_that_is_left_out_of_a_flood_is_counted():
    async with served() as client:
        text = await said(client, "run_code", code="print('é' * 20_000_000)")
    (count,) = re.findall(r"([\d,]+) characters left out", text)
    assert int(count.replace(",", "")) == pytest.approx(19_988_000, abs=64)


def test_without_the_extra_it_says_how_to_get_it():
    program = "import sys; sys.modules['mcp'] = None; from interpreter.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "mcp"], capture_output=True, text=True)
    assert (done.returncode, 'pip install ".[mcp]"' in done.stderr) == (2, True)


@pytest.mark.anyio
async def test_results_are_structured_and_files_and_variables_can_be_fetched(tmp_path):
    (tmp_path / "sales.csv").write_text("region,amount\nnorth,1\nsouth,2\n")
    code = """
import os; os.mkdir("out")
open("out/Größe 1.txt", "w").write("é" * 13_000)
df.to_excel("/tmp/a.xlsx"); total = df["amount"].sum()
df
"""
    async with served(tmp_path) as client:

        async def structured(tool, **arguments):
            return (await client.call_tool(tool, arguments)).structured_content

        assert all(tool.output_schema for tool in (await client.list_tools()).tools)
        assert await said(client, "list_variables") == "There are no variables."
        assert (await structured("list_files"))["folders"][0]["entries"][0]["name"] == "sales.csv"
        assert (await structured("attach_file", path="sales.csv"))["tables"][0]["rows"] == 2
        done = await structured("run_code", code=code)
        assert (done["status"], done["tables"][0]["rows"]) == ("ok", [["north", 1], ["south", 2]])
        text, workbook = done["files"]
        first = await structured("get_file", name=text["name"])
        rest = await structured("get_file", name=text["name"], offset=first["next_offset"])
        assert (first["text"] + rest["text"], rest["next_offset"]) == ("é" * 13_000, None)
        (whole,) = (await client.read_resource(text["uri"])).contents
        assert base64.b64decode(whole.blob).decode() == "é" * 13_000
        fetched = (await client.call_tool("get_file", {"name": "a.xlsx"})).content[1].resource
        assert base64.b64decode(fetched.blob) == Path(workbook["saved_as"]).read_bytes()
        assert "no file" in await said(client, "get_file", fails=True, name="../etc/passwd")
        failed = await structured("run_code", code="const n = [1, 2]; oops", language="javascript")
        assert (failed["status"], "ReferenceError" in failed["error"]) == ("error", True)
        assert (await said(client, "list_variables")).splitlines() == [
            "df (python), table of 2 rows and 2 columns: region, amount",
            "total (python), number: 3",
            "n (javascript), list of 2 items: [ 1, 2 ]",
        ]
