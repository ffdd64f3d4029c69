"""What a conversation keeps between questions, apart from its sandbox."""

from interpreter.agent import cards, feedback
from interpreter.agent.checks.evidence import Evidence
from interpreter.agent.context import History
from interpreter.agent.strategies.guided import prompts
from interpreter.agent.strategies.guided.clues import with_clues
from interpreter.core.results import Attachment, Execution, tables_of


class Memory:
    def __init__(self, instructions: str, fresh: bool) -> None:
        self.history = History(prompts.system(instructions, fresh), prompts.examples())
        self.evidence = Evidence(instructions)

    def add_attachment(self, attachment: Attachment) -> None:
        card = cards.for_model(attachment)
        briefer = cards.for_model(attachment, "columns"), cards.for_model(attachment, "names")
        self.history.add_card(attachment.name, card, *briefer)
        self.evidence.add_attachment(attachment, card)

    def add_question(self, prompt: str, limit: int | None) -> None:
        """There is no limit for one that was asked before, and is only being recalled."""
        text = with_clues(prompt, tables_of(self.evidence.attachments))
        if limit is not None:
            self.history.check_room(text, limit)
        self.history.add_question(text)
        self.evidence.add_question(prompt)

    def add_users_block(self, block: Execution) -> None:
        self.history.add_step("", feedback.on_users_block(block))
        self.evidence.add_step(block)
