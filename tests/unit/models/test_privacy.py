"""The user is told when prompts leave the machine."""

import threading

import pytest

from interpreter.core.settings import load_settings
from interpreter.models.select import driver_for, server_for
from tests.scripted_ollama import Installed


@pytest.mark.parametrize(
    ("settings", "place"),
    [
        ({"base_url": "https://models.invalid/v1"}, "models.invalid."),
        ({"base_url": "box.invalid:8080"}, "box.invalid, unencrypted."),
        ({"ollama_host": "box.invalid"}, "box.invalid, unencrypted."),
        ({"base_url": "localhost:8080", "ollama_host": "box.invalid"}, None),
        ({"base_url": "http://[::1]:8080/v1"}, None),
        ({"base_url": "0.0.0.0:8080"}, None),
    ],
)
def test_an_address_that_is_not_loopback_is_named(settings, place):
    warning = server_for(load_settings(settings)).privacy_warning("any")
    said = warning and warning.partition("leave this machine: they go to ")[2]
    assert said == (place and f"{place} To keep them here, use a model on this machine.")


def test_a_conversation_is_warned_once_of_a_cloud_model_whatever_its_name(ollama):
    ollama.models = [Installed("innocent:latest", remote_host="https://cloud.invalid")]
    driver = driver_for(load_settings({"model": "innocent", "allow_cloud": True}))
    (notice,) = [*driver.prepare(threading.Event()), *driver.prepare(threading.Event())]
    assert (notice.kind, "cloud service that runs innocent" in notice.text) == ("warning", True)
