"""Finds the chat of a client that sends the whole conversation again, to keep its variables."""

from interpreter.chats.responses import StoredResponse
from interpreter.library.service.user_chats import UserChats
from interpreter.server.api import attachments
from interpreter.server.api.messages import Dialogue
from interpreter.server.api.wording import logs_of


def last_response_in(
    dialogue: Dialogue, chats: UserChats, named: set[str]
) -> StoredResponse | None:
    """None unless it is sure. `named` are the chats that the client has named, if any."""
    if not dialogue.earlier:
        return None
    sent = {file.key for file in dialogue.files}
    by_what_ran: dict[tuple[str, ...], StoredResponse] = {}
    for response in chats.responses_to(dialogue.earlier_digest):
        chat, first = chats.turn_of(response)
        turn = chat.transcript.in_force(first)
        has_the_files = chat.id in named if named else attachments.keys_in(chat) <= sent
        if has_the_files and turn.answer and turn.answer.strip() in dialogue.earlier[-1].text:
            # The same words may have been said of other code, or of other results.
            steps = (step for each in chat.transcript.up_to(turn) for step in each.steps)
            ran = (text for step in steps for text in (step.code, logs_of(step)))
            by_what_ran.setdefault(tuple(ran), response)
    return by_what_ran.popitem()[1] if len(by_what_ran) == 1 else None
