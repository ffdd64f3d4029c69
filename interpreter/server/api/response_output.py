"""Makes OpenAI's `response` of a turn, whole or as the events by which it grows."""

from collections.abc import Iterator
from typing import Any

from interpreter.core.errors import InputError
from interpreter.core.turns import Step
from interpreter.library.service.following import Progress
from interpreter.server.api import objects, wording
from interpreter.server.api.asking import Asked
from interpreter.server.api.containers import CONTAINER, CONTAINER_FILE
from interpreter.server.api.objects import Call, OutputMessage, Response

RESPONSE = "resp_"
_RAN_NO_CODE = "The model ran no code for this answer, although tool_choice required that."

Event = dict[str, Any]


def response_of(asked: Asked, progress: Progress, with_outputs: bool) -> Response:
    record, activity = asked.record, progress.activity
    response = Response(id=RESPONSE + record.id, **record.request)
    response.status = _status(progress)
    response.place_in_line = activity.place if activity and activity.place else None
    if response.tools:
        response.output += [
            _call(asked, number, step, bool(activity), with_outputs)
            for number, step in enumerate(progress.steps, 1)
        ]
    if error := progress.error:
        is_refused = isinstance(error, InputError)
        response.error = objects.Failure(
            code="invalid_prompt" if is_refused else "server_error", message=str(error)
        )
    if response.status in ("completed", "incomplete"):
        lacks_code = response.tool_choice == "required" and not progress.steps
        response.warnings = [*progress.warnings, *[_RAN_NO_CODE] * lacks_code]
        response.output.append(_message(asked, progress, response))
        response.account = progress.turn.account
        read, written = progress.usage.input_tokens, progress.usage.output_tokens
        response.usage = objects.ResponseUsage(
            input_tokens=read, output_tokens=written, total_tokens=read + written
        )
        response.incomplete_details = {"reason": None} if response.status == "incomplete" else None
    return response


def events_between(before: Response, now: Response) -> Iterator[Event]:
    """The answer comes only once it has passed the checks: a delta cannot be taken back."""
    if now.status in ("queued", "in_progress") and now.place_in_line != before.place_in_line:
        yield {
            "type": f"response.{now.status}",
            "response": now.model_copy(update={"output": before.output}),
        }
    for at, item in enumerate(now.output):
        earlier = before.output[at] if at < len(before.output) else None
        if earlier is None or earlier.status == "interpreting":
            own = _of_call(item, not earlier) if isinstance(item, Call) else _of_message(item)
            for kind, facts in own:
                where = {} if "item" in facts else {"item_id": item.id}
                yield {"type": f"response.{kind}", "output_index": at, **where, **facts}
    if now.status not in ("queued", "in_progress"):
        ending = "incomplete" if now.status == "cancelled" else now.status
        yield {"type": f"response.{ending}", "response": now}


def _of_call(call: Call, is_new: bool) -> Iterator[tuple[str, Event]]:
    if is_new:
        empty = call.model_copy(update={"code": "", "status": "in_progress", "outputs": None})
        yield "output_item.added", {"item": empty}
        yield "code_interpreter_call.in_progress", {}
        yield "code_interpreter_call_code.delta", {"delta": call.code}
        yield "code_interpreter_call_code.done", {"code": call.code}
        yield "code_interpreter_call.interpreting", {}
    if call.status != "interpreting":
        yield "code_interpreter_call.completed", {}
        yield "output_item.done", {"item": call}


def _of_message(message: OutputMessage) -> Iterator[tuple[str, Event]]:
    (part,), first = message.content, {"content_index": 0}
    empty = message.model_copy(update={"content": [], "status": "in_progress"})
    yield "output_item.added", {"item": empty}
    yield "content_part.added", {**first, "part": objects.OutputText(text="", annotations=[])}
    for line in part.text.splitlines(keepends=True):
        yield "output_text.delta", {**first, "delta": line, "logprobs": []}
    for at, citation in enumerate(part.annotations):
        yield (
            "output_text.annotation.added",
            {**first, "annotation_index": at, "annotation": citation},
        )
    yield "output_text.done", {**first, "text": part.text, "logprobs": []}
    yield "content_part.done", {**first, "part": part}
    yield "output_item.done", {"item": message}


def _status(progress: Progress) -> objects.Status:
    if activity := progress.activity:
        return "queued" if activity.place else "in_progress"
    if progress.error:
        return "failed"
    if progress.turn.ending == "cancelled":
        return "cancelled"
    return "completed" if progress.turn.ending == "answered" else "incomplete"


def _call(asked: Asked, number: int, step: Step, is_at_work: bool, with_outputs: bool) -> Call:
    call = Call(
        id=f"ci_{asked.record.id}_{number}",
        container_id=CONTAINER + asked.chat.id,
        code=step.code,
        status="interpreting" if is_at_work else "incomplete",
        outputs=None,
    )
    if step.execution:
        call.status = "completed" if step.status == "ok" else "failed"
    if step.execution and with_outputs:
        logs = [objects.Logs(logs=text)] if (text := wording.logs_of(step)) else []
        urls = (wording.as_data_url(asked.chat, file) for file in step.files)
        call.outputs = [*logs, *(objects.Picture(url=url) for url in urls if url)]
    return call


def _message(asked: Asked, progress: Progress, response: Response) -> OutputMessage:
    text = wording.answer_with(response.warnings, progress.turn)
    citations = [
        objects.Citation(
            container_id=CONTAINER + asked.chat.id,
            file_id=CONTAINER_FILE + file.key,
            filename=file.name,
            start_index=max(at := text.rfind(file.name), 0),
            end_index=at + len(file.name) if at >= 0 else 0,
        )
        for file in wording.made_in(progress.turn)
    ]
    return OutputMessage(
        id=f"msg_{asked.record.id}",
        status="completed" if response.status == "completed" else "incomplete",
        content=[objects.OutputText(text=text, annotations=citations)],
    )
