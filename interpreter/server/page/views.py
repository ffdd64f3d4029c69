"""Draws the page's changing parts."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from markupsafe import Markup

from interpreter.agent import cards
from interpreter.agent.checks.evidence import is_about_a_guess
from interpreter.agent.checks.provenance import figures_of
from interpreter.chats.store import Heading
from interpreter.core.cards import Doubt
from interpreter.core.html.templating import Templates
from interpreter.core.limits import LONGEST_TIMEOUT_SECONDS
from interpreter.core.media import MEDIA, PICTURES, SVG
from interpreter.core.transcript import in_force
from interpreter.core.turns import FileRef, Step, Turn
from interpreter.library.service.tables import is_whole
from interpreter.library.service.view import Exchange
from interpreter.library.service.worker import Activity
from interpreter.server.page.suggestions import suggestions


class Link(NamedTuple):
    url: str | None
    why_not: str = ""


class OpenDoubt(NamedTuple):
    turn: int
    number: int
    doubt: Doubt


MISSING = Link(None, "missing from the disk")

render = Templates("interpreter.server.page").render


def served_type(file: FileRef) -> str:
    """Only a picture's, a sound's or a video's is told, so that a browser opens nothing else."""
    return file.mime if file.mime in (*MEDIA, SVG) else "application/octet-stream"


def draw_turn(
    exchange: Exchange,
    link: Callable[[FileRef], Link],
    doubts: Mapping[str, OpenDoubt],
    is_report: bool = False,
) -> str:
    """The try that counts is drawn in full, and the others below it."""
    tries, activity, earlier = exchange
    turn = in_force(tries)
    others = [each for each in tries if each is not turn]
    running = others.pop() if others and activity and not others[-1].ending else None
    differs = turn.comparison.differing if turn.comparison else []
    return render(
        "turn.html",
        turn=turn,
        earlier=[*map(in_force, earlier)],
        running=running,
        differing=[each for each in others if each.id in differs],
        the_rest=[each for each in others if each.id not in differs],
        link=link,
        activity=activity,
        is_report=is_report,
        answer=_answer(turn),
        figures_in=None if is_report else _figures_in,
        doubts=doubts,
        is_about_a_guess=is_about_a_guess,
        is_open=_is_open,
        is_whole=is_whole,
        links_of=lambda each: partial(_link_in_a_reply, link, each),
        more_minutes=_more_minutes,
        suggestions=suggestions,
    )


def open_doubts(attachments: Iterable[Turn]) -> dict[str, OpenDoubt]:
    """Those on the files' present cards, by the warning that an answer carries for each."""
    return {
        cards.warning(turn.card, doubt.text): OpenDoubt(turn.id, number, doubt)
        for turn in attachments
        if turn.card
        for number, doubt in enumerate(turn.card.doubts)
    }


def draw_chat_list(headings: list[Heading], **values: Any) -> str:
    return render("chat_list.html", chats=[(_age(each), each) for each in headings], **values)


def _answer(turn: Turn) -> object:
    if turn.ending != "answered":
        return None
    return next((part for part in reversed(turn.parts) if part.type == "prose"), None)


def _figures_in(text: str) -> list[tuple[int, int]]:
    return [(figure.start, figure.end) for figure in figures_of(text)]


def _is_open(turn: Turn, activity: Activity | None, is_last: bool, step: Step) -> bool:
    """Only the last step is, and not if a chart or a table shows its result better."""
    if turn.kind == "code" or not is_last:
        return turn.kind == "code"
    if step.status == "ok":
        return not (step.files or step.result.tables or step.result.formulas)
    return step.status in ("pending", "cancelled") or not (activity or turn.ending == "answered")


def _link_in_a_reply(
    link: Callable[[FileRef], Link], turn: Turn, address: str, label: str, is_a_picture: bool
) -> Markup | None:
    """Models invent folders, such as sandbox:/mnt/data, so only the address's end counts."""
    made = [file for file in reversed(turn.files) if f"/{address}".endswith(f"/{file.name}")]
    file = max(made, key=lambda each: len(each.name), default=None)
    if "//" in address.removeprefix("file://") or not (file and (url := link(file).url)):
        return None
    if is_a_picture and file.mime in (*PICTURES, SVG):
        return Markup('<img class="chart" src="{}" alt="{}" loading="lazy">').format(url, label)
    html = Markup('<a class="file" href="{}" download="{}" title="{}">{}</a>')
    return html.format(url, file.name.rpartition("/")[2], file.name, label or file.name)


def _more_minutes(step: Step) -> int:
    """Ten times what it had, and at least ten."""
    return min(max(round(step.result.seconds / 60), 1) * 10, LONGEST_TIMEOUT_SECONDS // 60)


def _age(heading: Heading) -> str:
    days = (date.today() - date.fromtimestamp(heading.updated)).days
    if days < 2:
        return "Yesterday" if days == 1 else "Today"
    return "Last 7 days" if days <= 7 else "Earlier"
