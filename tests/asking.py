"""Asks a driver directly, which needs no sandbox."""

import threading

from interpreter.core.messages import Image, Message, Text, ToolCall, ToolResult
from interpreter.core.settings import load_settings
from interpreter.models.base import Request
from interpreter.models.select import driver_for

HI = Request([Message.of("user", "Hi")])
PICTURE = Image("image/png", b"\x89PNG")
WITH_CALLS = Request(
    [
        Message.of("user", "Plot it"),
        Message("assistant", (Text("First:"), ToolCall("1 + 1", "python"))),
        Message("user", (ToolResult("2"),)),
        Message("assistant", (ToolCall("plot()", "javascript"),)),
        Message("user", (ToolResult("Drawn"), Text("The chart:"), PICTURE)),
    ],
    offers_tool=True,
)


def prepared(**settings):
    driver = driver_for(load_settings(settings))
    list(driver.prepare(threading.Event()))
    return driver


def notices(**settings):
    return list(driver_for(load_settings(settings)).prepare(threading.Event()))


def ask(request=HI, **settings):
    return list(prepared(**settings).reply(request, threading.Event()))


def shown(chunks, kind="text"):
    """What a reader is left with."""
    text = ""
    for chunk in chunks:
        if getattr(chunk, "kind", None) == "discard":
            text = ""
        elif getattr(chunk, "type", None) == kind:
            text += chunk.text
    return text
