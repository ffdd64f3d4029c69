"""Answers the set-up scripts' questions as the package itself would. Exit status 0 means yes."""

import argparse
import socket
import sys
from typing import Any

import httpx

import interpreter
from interpreter.cli.display import Display
from interpreter.core.settings import load_settings
from interpreter.library.runtime import Runtime
from interpreter.models.cloud import refuse_cloud_name
from interpreter.models.connection import client_options
from interpreter.models.select import server_for
from interpreter.sandbox import image


def answer(question: str, flags: dict[str, Any]) -> bool:
    settings = load_settings(flags)
    match question:
        case "settings":
            refuse_cloud_name(settings.model or "", settings)
        case "address":
            print(settings.ollama_host)
        case "free-port":
            with socket.create_server(("127.0.0.1", 0)) as listener:
                print(listener.getsockname()[1])
        case "image":
            return Runtime(settings).provider().backend.image_id() is not None
        case "image-name":
            print(image.default_name())
        case "another-server":
            return settings.base_url is not None
        case "server" | "model" if settings.base_url:
            pass  # it is the user's to start, and the chat says what is wrong with it
        case "server":
            return is_up(settings.ollama_host)
        case "model":
            try:
                server_for(settings).choose()
            except interpreter.ModelError as error:
                # A model that is there but refused is for the chat to explain.
                missing = isinstance(error, interpreter.MissingModelError)
                return not missing and is_up(settings.ollama_host)
        case "any-model-will-do":
            return settings.model is None
        case "build" | "pull":
            fetch: Any = interpreter.build_image if question == "build" else interpreter.pull_model
            with Display() as display:
                fetch(on_progress=with_percentages(display), **flags)
    return True


def with_percentages(display: Display) -> Any:
    """Also print each new percentage on a line of its own, from which the scripts draw a bar."""
    last = None

    def show(notice: interpreter.NoticeEvent) -> None:
        nonlocal last
        display.show(notice)
        if notice.fraction is not None and (percent := int(notice.fraction * 100)) != last:
            last = percent
            print(f"{percent}%", flush=True)

    return show


def is_up(host: str) -> bool:
    try:
        return httpx.get(f"{host}/api/version", **client_options(5)).is_success
    except httpx.HTTPError:
        return False


def main() -> None:
    # These flags of the chat decide what has to be set up.
    parser = argparse.ArgumentParser("scripts/start", allow_abbrev=False)
    parser.add_argument("--model", "-m")
    parser.add_argument("--base-url")
    parser.add_argument("--ollama-host")
    parser.add_argument("--allow-cloud", action="store_true", default=None)
    parser.add_argument("--image")
    flags, _ = parser.parse_known_args(sys.argv[2:])
    try:
        sys.exit(not answer(sys.argv[1], vars(flags)))
    except interpreter.InterpreterError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
