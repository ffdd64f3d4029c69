"""What the page's script calls. These routes are private, and may change in any release."""

from typing import Annotated, Any, Literal

from fastapi import Body
from fastapi.responses import HTMLResponse, Response

from interpreter.agent.checks.provenance import origin_of
from interpreter.core.html import frames
from interpreter.server.page import exports, views
from interpreter.server.page.arguments import Number, Text, ThisChat, private_router
from interpreter.server.page.file_routes import forget_tables
from interpreter.server.page.layout import EXAMPLES, SAMPLE
from interpreter.server.page.snapshot import proof_for, snapshot
from interpreter.server.state import UNCACHED, Mine, Server

_MOST_LISTED = 200

router = private_router()


@router.get("/chats", response_class=HTMLResponse)
def list_chats(chats: Mine, search: str = "", current: str = "") -> str:
    headings = chats.search(search, _MOST_LISTED)
    at_work, is_cut = chats.at_work(), len(headings) == _MOST_LISTED
    return views.draw_chat_list(
        headings, current=current, search=search, at_work=at_work, is_cut=is_cut
    )


@router.get("/chats/{chat_id}")
def look(chat: ThisChat, chats: Mine, server: Server, since: str = "") -> dict[str, Any]:
    return snapshot(chat, since, chats, server)


@router.post("/chats/{chat_id}/ask")
def ask(chat: ThisChat, prompt: Text) -> None:
    chat.ask(prompt)


@router.post("/chats/{chat_id}/ask-again")
def ask_again(chat: ThisChat, turn: Number, prompt: Text) -> None:
    chat.ask_again(turn, prompt)


@router.get("/chats/{chat_id}/question/{turn}")
def question(chat: ThisChat, turn: int) -> str:
    """The page shows only the ends of a long one."""
    return chat.turn(turn).prompt


@router.post("/chats/{chat_id}/example")
def try_example(
    chat: ThisChat, number: Annotated[int, Body(embed=True, ge=0, lt=len(EXAMPLES))]
) -> None:
    question, uses_sample = EXAMPLES[number]
    chat.open_with(question, {SAMPLE.name: SAMPLE.read_bytes()} if uses_sample else {})


@router.post("/chats/{chat_id}/run")
def run(chat: ThisChat, code: Text, language: Text) -> None:
    chat.run(code, language)


@router.post("/chats/{chat_id}/edit")
def edit(chat: ThisChat, turn: Number, step: Number, code: Text) -> None:
    chat.edit(turn, step, code)


@router.post("/chats/{chat_id}/origin", response_class=HTMLResponse)
def origin(chat: ThisChat, turn: Number, before: Text, figure: Text, after: Text) -> str:
    answered = chat.turn(turn)
    found = origin_of(before, figure, after, chat.transcript.up_to(answered))
    return views.render("origin.html", figure=figure, origin=found, answered=answered)


@router.post("/chats/{chat_id}/decide")
def decide(chat: ThisChat, turn: Number, step: Number, approved: Annotated[bool, Body()]) -> None:
    chat.decide(turn, step, approved)


@router.post("/chats/{chat_id}/settle")
def settle(
    chat: ThisChat, turn: Number, doubt: Number, choice: Number, question: Number = 0
) -> None:
    chat.settle(turn, doubt, choice, question)


@router.post("/chats/{chat_id}/stop")
def stop(chat: ThisChat) -> None:
    chat.stop()


@router.post("/chats/{chat_id}/retry")
def retry(chat: ThisChat, turn: Number) -> None:
    chat.retry(turn)


@router.post("/chats/{chat_id}/more-time")
def more_time(chat: ThisChat, chats: Mine, turn: Number, step: Number, seconds: Number) -> None:
    chats.allow_more_time(chat, turn, step, seconds)


@router.post("/chats/{chat_id}/add-package")
def add_package(
    chat: ThisChat, chats: Mine, turn: Number, step: Number, installer: Text, name: Text
) -> None:
    chats.add_package(chat, turn, step, installer, name)


@router.post("/chats/{chat_id}/check")
def check(chat: ThisChat, turn: Number) -> None:
    chat.check(turn)


@router.post("/chats/{chat_id}/pick")
def pick(chat: ThisChat, turn: Number) -> None:
    chat.pick(turn)


@router.post("/chats/{chat_id}/options")
def choose(chat: ThisChat, chats: Mine, changes: dict[str, Any]) -> None:
    chats.choose(chat, changes)


@router.post("/chats/{chat_id}/rename")
def rename(chat: ThisChat, title: Text) -> None:
    chat.rename(title)


@router.post("/chats/{chat_id}/delete")
def delete(chat: ThisChat, chats: Mine) -> None:
    forget_tables(chat)
    chats.delete(chat)


@router.get("/chats/{chat_id}/export/{form}")
def export(chat: ThisChat, form: Literal["ipynb", "html"]) -> Response:
    if form == "ipynb":
        chat.worker.outline_old_steps()
    return exports.as_download(chat, form, UNCACHED)


@router.get("/chats/{chat_id}/isolation", response_class=HTMLResponse)
def isolation(chat: ThisChat, server: Server) -> str:
    proof, is_own = proof_for(chat.view(), server.health)
    return views.render("isolation.html", proof=proof, is_own=is_own)


@router.get("/frames/{frame}", response_class=Response)
def empty_frame(frame: frames.Frame) -> str:
    return frames.document(frame)
