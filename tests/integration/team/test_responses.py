"""The official `openai` package, against /v1/responses and its files and containers."""

import base64
import socket
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tests.integration.agent.test_real_model import STAND_IN, real_ollama  # noqa: F401
from tests.integration.team.conftest import MODEL, SALES, tool
from tests.scripted_ollama import Reply
from tests.support import ROOT, fenced, wait_until
from tests.team import Team

OUTPUTS = ["code_interpreter_call.outputs"]
CHART = (
    "import matplotlib.pyplot as plt\nplt.bar(df.region, df.amount)\nplt.savefig('Übersicht.png')"
)


def upload(client, data=SALES, name="sales.csv", **more):
    return client.files.create(file=(name, data), purpose="user_data", **more)


def printed(client, ollama, code, **more):
    """A response, and what its block has printed."""
    ollama.say(fenced(code), "Done.")
    options = {"input": "Go", "tools": tool(), "include": OUTPUTS} | more
    response = client.responses.create(model=MODEL, **options)
    return response, response.output[0].outputs[0].logs


def test_a_program_uploads_streams_asks_on_and_downloads_the_chart(client, ollama):
    file = upload(client)
    ollama.say(fenced("total = df.amount.sum()\nprint(total)"), "The total is 42.")
    with client.responses.stream(
        model=MODEL, input="Total?", tools=tool(file), include=OUTPUTS
    ) as stream:
        events = list(stream)
        first = stream.get_final_response()
    assert [event.sequence_number for event in events] == list(range(len(events)))
    assert [event.type.removeprefix("response.") for event in events] == [
        *("created", "in_progress", "output_item.added", "code_interpreter_call.in_progress"),
        *("code_interpreter_call_code.delta", "code_interpreter_call_code.done"),
        *("code_interpreter_call.interpreting", "code_interpreter_call.completed"),
        *("output_item.done", "output_item.added", "content_part.added", "output_text.delta"),
        *("output_text.done", "content_part.done", "output_item.done", "completed"),
    ]
    assert (first.output_text, first.output[0].outputs[0].logs) == ("The total is 42.", "42")
    assert first.usage.total_tokens > 0

    ollama.say(fenced(f"{CHART}\nprint(total)"), "See Übersicht.png.")
    second = client.responses.create(
        model=MODEL,
        input="Chart it",
        tools=tool(file),
        previous_response_id=first.id,
        include=OUTPUTS,
    )
    logs, picture = second.output[0].outputs[:2]
    cited = next(
        a for a in second.output[1].content[0].annotations if a.filename == "Übersicht.png"
    )
    chart = client.containers.files.content.retrieve(
        cited.file_id, container_id=cited.container_id
    ).read()
    assert (logs.logs, chart[:4]) == ("42", b"\x89PNG")
    assert picture.url.startswith("data:image/png;base64,")
    assert second.output_text[cited.start_index : cited.end_index] == "Übersicht.png"
    listed = {(each.path, each.source) for each in client.containers.files.list(cited.container_id)}
    assert {path for path, source in listed if source == "user"} == {"/work/sales.csv"}
    assert client.responses.retrieve(second.id, include=OUTPUTS) == second


@pytest.mark.slow
def test_and_does_so_with_a_real_model(real_ollama, containers, tmp_path):  # noqa: F811
    with Team(tmp_path, OLLAMA_HOST=real_ollama) as team:
        client = team.add().openai
        asking = {"model": STAND_IN, "tools": tool(upload(client))}
        with client.responses.stream(input="What is the total amount?", **asking) as stream:
            assert "42" in "".join(
                e.delta for e in stream if e.type == "response.output_text.delta"
            )
            first = stream.get_final_response()
        question = "Draw a bar chart of the total amount for each region."
        second = client.responses.create(input=question, previous_response_id=first.id, **asking)
        cited = second.output[-1].content[0].annotations[0]
        chart = client.containers.files.content.retrieve(
            cited.file_id, container_id=cited.container_id
        )
        assert chart.read().startswith(b"\x89PNG")


def test_each_follow_up_of_one_response_starts_from_that_response(client, ollama):
    code = "x = int(df.amount.sum())\nopen('n', 'w').write('1')\nprint(x)"
    first, _ = printed(client, ollama, code, tools=tool(upload(client)))
    change = "x += 1; df = df[1:]; open('n', 'a').write('2'); print(x, len(df), open('n').read())"
    for question in ("One way", "Another"):
        last, logs = printed(client, ollama, change, input=question, previous_response_id=first.id)
        assert logs == "43 2 12"
    assert "One way" not in str(ollama.chats[-1])
    client.containers.delete(first.output[0].container_id)
    assert printed(client, ollama, "print(x)", previous_response_id=last.id)[1] == "43"


def test_a_withdrawn_answer_is_never_streamed_and_warnings_are_in_the_text(client, ollama):
    doubtful = upload(client, b"day,n\n01/02/2024,5\n03/04/2024,2\n")
    ollama.say(fenced("print(df.n[df.day.dt.month == 1].sum())"), "It is 7,654.", "It is 9,876.")
    events = list(
        client.responses.create(model=MODEL, input="January?", tools=tool(doubtful), stream=True)
    )
    text, response = (
        "".join(e.delta for e in events if "output_text.delta" in e.type),
        events[-1].response,
    )
    assert (text, "7,654" in str(events)) == (response.output_text, False)
    assert [any(each in w for w in response.warnings) for each in ("9,876", "sales.csv")] == [
        True,
        True,
    ]
    assert all(f"Warning: {warning}" in text for warning in response.warnings)


def test_a_file_that_cannot_be_read_is_warned_of_and_a_reading_can_be_corrected(client, ollama):
    broken = upload(client, b"PK\x03\x04 not a workbook", "costs.xlsx")
    days = upload(client, b"day\n01/02/2024\n", extra_body={"read_as": '{"dates": "dmy"}'})
    response, logs = printed(client, ollama, "print(df.day[0].month)", tools=tool(days, broken))
    assert (logs, [each.partition(":")[0] for each in response.warnings]) == ("2", ["costs.xlsx"])


def test_a_container_is_made_filled_used_by_several_at_once_and_deleted(client, ollama):
    container = client.containers.create(name="Q3", file_ids=[upload(client).id], memory_limit="1g")
    notes = client.containers.files.create(container.id, file=("notes.txt", b"kept"))
    asking = {
        "tools": [{"type": "code_interpreter", "container": container.id}],
        "tool_choice": "required",
    }
    printed(client, ollama, "n = 0; open('out.txt', 'w').write('made'); print(n)", **asking)
    ollama.say(*[fenced("n += 1\nprint(n)"), "Done."] * 3)
    with ThreadPoolExecutor() as threads:
        ask = lambda _: client.responses.create(model=MODEL, input="Add", include=OUTPUTS, **asking)  # noqa: E731
        assert sorted(each.output[0].outputs[0].logs for each in threads.map(ask, "abc")) == [
            *"123"
        ]
    files = {each.path: each for each in client.containers.files.list(container.id, limit=1)}
    assert files.keys() == {"/work/sales.csv", "/work/notes.txt", "/work/out.txt"}
    for gone in (notes, files["/work/out.txt"]):
        client.containers.files.delete(gone.id, container_id=container.id)
        with pytest.raises(openai.NotFoundError):
            client.containers.files.content.retrieve(gone.id, container_id=container.id)
    last, logs = printed(client, ollama, "import os; print(os.listdir())", **asking)
    assert logs == "['sales.csv']"
    assert [each.name for each in client.containers.list()] == ["Q3"]
    client.containers.delete(container.id)
    with pytest.raises(openai.NotFoundError):
        client.responses.retrieve(last.id)


def test_a_program_that_stores_nothing_sends_the_history_and_keeps_its_variables(
    ann, client, ollama
):
    inline = {
        "type": "input_file",
        "filename": "a.csv",
        "file_data": base64.b64encode(SALES).decode(),
    }
    history = [{"role": "user", "content": [inline, {"type": "input_text", "text": "Count"}]}]
    first, _ = printed(
        client,
        ollama,
        "n = len(df); print(n)",
        input=history,
        store=False,
        instructions="Be terse.",
    )
    assert "Be terse." in ollama.chats[0]["messages"][0]["content"]
    history += [*first.output, {"role": "user", "content": "Again"}]
    assert printed(client, ollama, "print(n)", input=history, store=False)[1] == "3"
    assert "Be terse." not in str(ollama.chats[-1])
    assert not ann.sign_in().chats()
    with pytest.raises(openai.NotFoundError):
        client.responses.retrieve(first.id)


def test_files_are_listed_fetched_deleted_and_expire(client):
    kept, gone = upload(client, name="Übersicht März.csv"), upload(client)
    upload(client, expires_after={"anchor": "created_at", "seconds": 1})
    client.files.delete(gone.id)
    wait_until(lambda: list(client.files.list(limit=1)) == [kept])
    assert (client.files.content(kept.id).read(), kept.filename) == (SALES, "Übersicht März.csv")


def test_an_answer_in_the_background_can_be_fetched_cancelled_and_deleted(client, ollama):
    ollama.say("Hello.", Reply(ending="hang"))
    done = client.responses.create(model=MODEL, input="Hi", background=True)
    wait_until(lambda: client.responses.retrieve(done.id).output_text == "Hello.")
    stuck = client.responses.create(model=MODEL, input="Hi", background=True)
    wait_until(lambda: len(ollama.chats) == 2)
    assert client.responses.cancel(stuck.id).status == "cancelled"
    for each in (done, stuck):
        client.responses.delete(each.id)
    assert not list(client.containers.list())


def test_a_model_that_fails_gives_an_error_and_no_answer(client, ollama):
    ollama.say(*[Reply("it has broken", status=400)] * 2)
    with pytest.raises(openai.InternalServerError, match="it has broken"):
        client.responses.create(model=MODEL, input="Hi")
    wait_until(lambda: not list(client.containers.list()))
    last = list(client.responses.create(model=MODEL, input="Hi", stream=True))[-1]
    assert (last.type, last.response.output) == ("response.failed", [])


@pytest.mark.parametrize("path", ["responses", "chat/completions"])
@pytest.mark.parametrize("stream", ["true", "false"])
def test_a_client_that_hangs_up_stops_its_work(team, ann, ollama, path, stream):
    ollama.say(Reply(ending="hang"))
    said = '"input": "Hi"' if path == "responses" else '"messages": [{"content": "Hi"}]'
    body = f'{{{said}, "stream": {stream}}}'
    head = f"Host: localhost\r\nAuthorization: Bearer {ann.key}\r\nContent-Type: application/json"
    head += f"\r\nContent-Length: {len(body)}"
    with socket.create_connection(("127.0.0.1", team.port)) as caller:
        caller.sendall(f"POST /v1/{path} HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        wait_until(lambda: ollama.chats)
    assert ollama.hung_up.wait(50)
    wait_until(lambda: team.metric(ann, "turns_running") == 0)


def test_the_manuals_program(team, ann, ollama, tmp_path, monkeypatch):
    code = (ROOT / "docs/api.md").read_text().partition("```python")[2].partition("```")[0]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sales.csv").write_bytes(SALES)
    ollama.say(fenced("print(df.region[0])"), "North.", fenced("df.plot.bar()"), "Here it is.")
    exec(code.replace("http://127.0.0.1:7860", team.address).replace("lci-...", ann.key), {})
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_a_request_that_failed_is_undone_before_the_client_tries_again(client, ollama):
    tools = [{"type": "code_interpreter", "container": client.containers.create(name="a").id}]
    printed(client, ollama, "n = 100; print(n)", tools=tools)
    ollama.say(fenced(doubling := "n *= 2; print(n)"), Reply("it has broken", status=400))
    assert printed(client.with_options(max_retries=1), ollama, doubling, tools=tools)[1] == "200"


def test_a_file_replaces_its_namesake_unless_both_are_sent(client, ollama):
    old, new = (upload(client, f"n\n{n}\n".encode(), "売上.csv") for n in (30, 3000))
    code = "print(df.n.sum(), open('売上.csv').read().split()[1])"
    first, _ = printed(client, ollama, code, tools=tool(old))
    second, logs = printed(client, ollama, code, tools=tool(new), previous_response_id=first.id)
    assert (logs, second.warnings) == ("3000 3000", [])
    both, _ = printed(client, ollama, "print(1 + 1)", tools=tool(old, new))
    assert "is now 売上 (2).csv" in both.output_text


def test_a_deleted_attachment_is_gone_from_every_follow_up(client, ollama):
    first, _ = printed(client, ollama, "print(1 + 1)", tools=tool(upload(client)))
    (file,) = client.containers.files.list(container := first.output[0].container_id)
    client.containers.files.delete(file.id, container_id=container)
    for _ in range(2):
        code = "import os; print(os.listdir(), 'df' in globals())"
        assert printed(client, ollama, code, previous_response_id=first.id)[1] == "[] False"
