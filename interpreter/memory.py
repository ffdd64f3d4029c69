"""What a conversation keeps between questions, apart from its sandbox."""

from interpreter import cards, prompts
from interpreter.backing import Evidence
from interpreter.context import History
from interpreter.results import Attachment


class Memory:
    def __init__(self, instructions: str, fresh: bool) -> None:
        self.history = History(prompts.system(instructions, fresh), prompts.examples())
        self.evidence = Evidence(instructions)

    def add_attachment(self, attachment: Attachment) -> None:
        card = cards.for_model(attachment)
        briefer = cards.for_model(attachment, "columns"), cards.for_model(attachment, "names")
        self.history.add_card(attachment.name, card, *briefer)
        self.evidence.add_attachment(attachment, card)

    def add_question(self, prompt: str, limit: int) -> None:
        text = cards.with_unlisted_columns(prompt, self.evidence.attachments)
        self.history.check_room(text, limit)
        self.history.add_question(text)
        self.evidence.add_question(prompt)
