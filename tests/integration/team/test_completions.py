"""Chat programs, which send the whole conversation each time."""

import base64
import io
import json
import re

import httpx
from PIL import Image

from tests.integration.team.conftest import MODEL, SALES
from tests.support import fenced


def about(data, question):
    file = {
        "filename": "sales.csv",
        "file_data": f"data:text/csv;base64,{base64.b64encode(data).decode()}",
    }
    return {
        "role": "user",
        "content": [{"type": "file", "file": file}, {"type": "text", "text": question}],
    }


def reply_to(client, *messages, **more):
    completion = client.chat.completions.create(model=MODEL, messages=messages, **more)
    return {"role": "assistant", "content": completion.choices[0].message.content}


def test_a_conversation_keeps_its_variables_and_gets_its_charts_and_files(client, ollama):
    assert [model.id for model in client.models.list()] == [MODEL]
    code = "n = len(df)\ndf.plot()\ndf.to_csv('out.csv', index=False)\nprint(n)"
    ollama.say(fenced(code), "There are 3 rows.", fenced("print(n * 2)"), "That is 6.")
    unused = [{"type": "function", "function": {"name": "get_time"}}]
    first = reply_to(client, question := about(SALES, "Rows?"), tools=unused)
    assert re.match(r"There are 3 rows\..*\]\(data:image/png;base64,", first["content"], re.DOTALL)
    link = re.search(r"\[out.csv\]\((.*?)\)", first["content"])[1]
    assert httpx.get(link, trust_env=False).content == SALES
    assert httpx.get(link.replace("/content", ""), trust_env=False).status_code == 401
    messages = [question, first, {"role": "user", "content": "Twice?"}]
    usage = {"include_usage": True}
    *chunks, last = client.chat.completions.create(
        model=MODEL, messages=messages, stream=True, stream_options=usage
    )
    deltas = [chunk.choices[0].delta for chunk in chunks]
    assert "".join(delta.content or "" for delta in deltas) == "That is 6."
    assert "```text\n6\n```" in "".join(getattr(delta, "reasoning_content", "") for delta in deltas)
    assert (chunks[-1].choices[0].finish_reason, last.usage.total_tokens > 0) == ("stop", True)


def test_the_same_words_about_another_file_are_another_conversation(client, ollama):
    asked = [about(data, "Load it") for data in (b"n\n111\n", b"n\n222\n")]
    ollama.say("Loaded.", "Loaded.", fenced("print(df.n.sum())"), "Done.")
    replies = [reply_to(client, each) for each in asked]
    reply_to(client, asked[0], replies[0], {"role": "user", "content": "Sum?"})
    assert "111" in ollama.told(-1)
    assert "222" not in str(ollama.chats[-1])


def test_a_history_from_elsewhere_is_told_to_the_model_without_its_pictures(client, ollama):
    ollama.say("Gut.")
    earlier = {"role": "assistant", "content": "Hallo, Jörg. ![a](data:image/png;base64,QUJD)"}
    system, asked = (
        {"role": "system", "content": "Auf Deutsch."},
        {"role": "user", "content": "Wie geht's?"},
    )
    assert reply_to(client, system, earlier, asked)["content"] == "Gut."
    told = str(ollama.chats[0]["messages"])
    assert [each in told for each in ("Auf Deutsch.", "Hallo, Jörg.", "QUJD")] == [
        True,
        True,
        False,
    ]


def test_excerpts_in_place_of_a_file_are_warned_of(client, ollama):
    ollama.say("They are about regions.")
    content = '### Task:\n<context>\n<source id="1">region: north</source>\n</context>\nWhat is it?'
    assert (
        "Warning: Your chat program sent text"
        in reply_to(client, {"role": "user", "content": content})["content"]
    )


def test_a_chore_such_as_a_title_goes_to_the_model_alone(client, ollama, containers):
    title, asked = fenced('{"title": "7 sales"}', "json"), [{"role": "user", "content": "A title"}]
    ollama.say(title, title)
    assert (
        reply_to(client, *asked, extra_headers={"X-Task": "title_generation"})["content"] == title
    )
    chunks = client.chat.completions.create(model=f"{MODEL}:plain", messages=asked, stream=True)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == title
    assert ([chat["messages"] for chat in ollama.chats], containers()) == ([asked, asked], [])


def test_nor_is_one_with_other_instructions_or_other_code_taken_for_it(client, ollama):
    def conversation(system, limit):
        ollama.say(fenced(f"limit = {limit}"), "Fertig.")
        asked = [{"role": "system", "content": system}, {"role": "user", "content": "Los"}]
        return [*asked, reply_to(client, *asked), {"role": "user", "content": "Und?"}]

    def limit_in(messages):
        ollama.say(fenced("print(globals().get('limit', 'lost'))"), "Fertig.")
        reply_to(client, *messages)
        return re.search("111|999|lost", ollama.told(-1))[0]

    first, _ = conversation("A", 111), conversation("B", 999)
    assert limit_in(first) == "111"
    conversation("A", 999)
    assert limit_in(first) == "lost"


def test_files_that_start_afresh_under_an_old_history_are_warned_of(client, ollama):
    ollama.say(fenced("print(len(df))"), "There are 3.")
    earlier = about(SALES, "Drop the south"), {"role": "assistant", "content": "Dropped \ud83d"}
    messages = [*earlier, {"role": "user", "content": "Rows?"}]
    body = json.dumps({"messages": messages})  # the package itself would refuse half an emoji
    reply = client.post("/chat/completions", cast_to=object, content=body.encode())
    assert "loaded afresh" in reply["warnings"][0]
    assert "Repeat any earlier step" in ollama.chats[0]["messages"][0]["content"]


def test_pictures_have_no_names_to_clash(client, ollama):
    ollama.say("Two pictures.")
    parts = [{"type": "text", "text": "What are these?"}]
    for colour in ("red", "blue"):
        Image.new("RGB", (8, 8), colour).save(data := io.BytesIO(), "png")
        url = f"data:image/png;base64,{base64.b64encode(data.getvalue()).decode()}"
        parts.append({"type": "image_url", "image_url": {"url": url}})
    assert reply_to(client, {"role": "user", "content": parts})["content"] == "Two pictures."
