"""What is found out about an OpenAI-compatible server's model."""

import pytest

import interpreter
from interpreter.core.settings import load_settings
from interpreter.models.base import Capabilities
from interpreter.models.diagnose import examine
from interpreter.models.info import billions_in
from interpreter.models.select import chosen_model
from tests.asking import notices, prepared
from tests.scripted_openai import Refusal, llama_cpp, lm_studio, vllm

NO_PARSER = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'


@pytest.mark.parametrize(
    ("pages", "name", "capabilities"),
    [
        (llama_cpp(vision=True), "/my models/a.gguf", Capabilities(12288, 10752, True, True, 8)),
        (
            llama_cpp(renders_calls=False),
            "/my models/a.gguf",
            Capabilities(12288, 10752, billions=8),
        ),
        (lm_studio(), "gemma", Capabilities(4096, 3072, True, True, 26)),
        (vllm(), "served", Capabilities(32768, 24576, True, False, 30)),
        ({}, "scripted", Capabilities(8192, 6144)),
    ],
)
def test_the_served_window_and_the_abilities_are_found(server, pages, name, capabilities):
    server.pages |= pages
    driver = prepared()
    assert (driver.name, driver.capabilities) == (name, capabilities)
    assert prepared(model=name).name == interpreter.list_models()[0] == name


def test_vllm_without_a_parser_has_no_tools(server):
    server.pages, server.unstreamed = vllm(), lambda _: Refusal(400, {"message": NO_PARSER})
    assert not prepared().capabilities.tools


def test_llama_cpp_may_have_no_meta(server):
    server.pages = llama_cpp()
    server.pages["/v1/models"]["data"][0]["meta"] = None
    assert prepared().capabilities == Capabilities(12288, 10752, tools=True)


def test_a_model_is_loaded_before_its_window_is_read_but_not_for_a_diagnosis(server):
    def load(body):
        server.pages = lm_studio(loaded=[body["model"]])
        return {}

    server.pages, server.unstreamed = lm_studio(loaded=[]), load
    assert "(assumed)" in list(examine(load_settings({"model": "other"})))[1].observed
    assert [notice.kind for notice in notices(model="other")] == ["progress"]
    assert prepared(model="other").capabilities.window == 4096


def test_settings_say_what_the_server_does_not_but_never_outgrow_it(server):
    assert prepared(context_tokens=65536, vision=True).capabilities[::3] == (65536, True)
    server.pages = llama_cpp(vision=True)
    assert prepared(context_tokens=65536, vision=False).capabilities[::3] == (12288, False)
    assert prepared(context_tokens=2048).capabilities.window == 2048


def test_other_weights_under_one_name_have_another_identity(server):
    def identity(billions):
        server.pages = llama_cpp(billions=billions)
        return chosen_model(load_settings({})).identity

    assert identity(3) == identity(3) != identity(8)


def test_a_path_may_be_shortened_and_a_wrong_name_is_no_cause_for_a_download(server):
    server.pages = llama_cpp()
    assert prepared(model="A").name == prepared(model="a.gguf").name == "/my models/a.gguf"
    with pytest.raises(interpreter.ModelError, match=r"no model b\. .*/my models/a.gguf") as error:
        prepared(model="b")
    assert not isinstance(error.value, interpreter.MissingModelError)
    with pytest.raises(interpreter.InputError, match=r"Only Ollama.*own tools"):
        interpreter.pull_model("b")


def test_ollamas_cloud_needs_an_opt_in_by_this_api_too(server):
    server.pages["/v1/models"]["data"].insert(0, {"id": "big:cloud"})
    assert interpreter.list_models() == ["scripted"]
    with pytest.raises(interpreter.ModelError, match="allow_cloud"):
        prepared(model="big:cloud")
    assert "cloud service" in notices(model="big:cloud", allow_cloud=True)[0].text


def test_a_diagnosis_says_what_was_found(server):
    server.pages = llama_cpp("enable_thinking")
    assert [(each.name, each.observed) for each in examine(load_settings({}))] == [
        ("model server", f"llama.cpp at {server.address}, on this machine"),
        ("model", "/my models/a.gguf, runs locally, 12,288 tokens, tools, thinking"),
    ]


@pytest.mark.parametrize(
    ("name", "billions"),
    [("Llama-3.2-1B-Instruct", 1), ("SmolLM2-135M", 0.135), ("Qwen2.5-1M", None), ("8x7B", None)],
)
def test_a_size_is_read_from_a_name(name, billions):
    assert billions_in(name) == billions
