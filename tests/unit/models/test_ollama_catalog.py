import pytest

import interpreter
from interpreter.core.settings import load_settings
from interpreter.models.select import chosen_model
from tests.scripted_ollama import Installed

CLOUD = "https://cloud.invalid"


def chosen(**settings):
    return chosen_model(load_settings(settings)).name


@pytest.mark.parametrize(
    ("best", "other"),
    [
        (Installed("llama:8b", "8B"), Installed("llama:3b", "3.2B")),
        (Installed("qwen3.5:4b", "4B"), Installed("llama:8b", "8B")),
        (Installed("llama:8b", "8B"), Installed("qwen3.5:0.8b", "800M")),
        (Installed("llama:8b", "8B"), Installed("llama:70b", "70B")),
        (Installed("smol:1.7b", "1.7B"), Installed("smol:135m", "135M")),
        (Installed("smol:1b", "1B"), Installed("coder:7b-base", "7B")),
        (Installed("smol:1b", "1B"), Installed("embed:8b", "8B", capabilities=("embedding",))),
        (Installed("smol:1b", "1B"), Installed("qwen3:30b-cloud", "30B")),
        (Installed("smol:1b", "1B"), Installed("mine:latest", "30B", remote_host=CLOUD)),
    ],
    ids=lambda model: model.name,
)
def test_the_best_local_chat_model_is_chosen(ollama, best, other):
    for ollama.models in ([best, other], [other, best]):
        assert chosen() == interpreter.list_models()[0] == best.name


def test_cloud_models_are_listed_only_when_allowed(ollama):
    ollama.models += [Installed("big:cloud"), Installed("embed:1b", capabilities=("embedding",))]
    assert interpreter.list_models() == ["scripted:7b"]
    assert interpreter.list_models(allow_cloud=True) == ["scripted:7b", "big:cloud"]


def test_the_model_that_is_asked_for_wins(ollama):
    ollama.models.append(Installed("tiny:latest", "135M"))
    assert chosen(model="Tiny") == "tiny:latest"


def test_an_unknown_model_is_named_with_those_installed(ollama):
    with pytest.raises(interpreter.MissingModelError, match=r"pull nope`.*scripted:7b") as refusal:
        interpreter.run("Hi", model="nope")
    assert refusal.value.model == "nope"
    with pytest.raises(interpreter.MissingModelError):
        interpreter.load_model("nope")


def test_a_model_that_cannot_chat_is_refused(ollama):
    ollama.models = [Installed("embed:1b", capabilities=("embedding",))]
    with pytest.raises(interpreter.ModelError, match="cannot chat"):
        interpreter.run("Hi", model="embed:1b")


@pytest.mark.parametrize("name", ["big:cloud", "big:120b-cloud", "innocent:latest"])
def test_a_cloud_model_needs_an_opt_in(ollama, name):
    ollama.models.append(Installed("innocent:latest", remote_host=CLOUD))
    with pytest.raises(interpreter.ModelError, match=r"cloud.*allow_cloud"):
        interpreter.run("A secret", model=name)
    assert [path for path, _, _ in ollama.requests] == ["/api/tags"]
    assert chosen(model=name, allow_cloud=True) == name


def test_with_no_model_the_default_is_offered_and_can_be_pulled(ollama):
    ollama.models.clear()
    with pytest.raises(interpreter.MissingModelError, match=r"qwen3\.5:4b") as offer:
        interpreter.run("Hi")
    notices = []
    interpreter.pull_model(offer.value.model, on_progress=notices.append)
    assert [notice.fraction for notice in notices] == [None, 0, 0.5, 1, 1, 1]
    assert notices[2].text == "Downloading qwen3.5:4b: 1.5 of 3.0 GB"
    assert chosen() == "qwen3.5:4b"


def test_a_failed_pull_says_why(ollama):
    with pytest.raises(interpreter.ModelError, match=r"download nope.*does not exist.*name"):
        interpreter.pull_model("nope")


@pytest.mark.parametrize("call", [interpreter.run, interpreter.pull_model])
def test_ollama_being_down_is_explained(call):
    with pytest.raises(interpreter.ModelError, match=r"not running at http.*ollama serve"):
        call("hi")


def test_another_server_on_the_port_is_explained(ollama):
    ollama.models = [Installed(name=None)]
    with pytest.raises(interpreter.ModelError, match="is not Ollama"):
        interpreter.run("Hi")
