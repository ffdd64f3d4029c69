"""What a transcript consists of. Chats store these as JSON, so a change is one of their format."""

from collections.abc import Callable, Collection
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from interpreter.core.analysis import Effects, Preview, SnapshotSummary, Statement
from interpreter.core.cards import Attachment
from interpreter.core.inputs import checked_block, checked_prompt
from interpreter.core.languages import Kernel, Language, kernel_of
from interpreter.core.observations import Observations
from interpreter.core.results import (
    Account,
    Agreement,
    Execution,
    File,
    FunctionCall,
    Status,
    StopReason,
    Usage,
    error_line,
)
from interpreter.core.text import folded

_NOT_THE_GIST = ("import ", "from ", "#", "//")


class _Model(BaseModel):
    model_config = ConfigDict(defer_build=True)


class FileRef(_Model):
    name: str
    mime: str = "application/octet-stream"
    size: int
    key: str = ""
    """Its name on disk if it is saved. Neither the user nor the code has a say in it."""


class OtherFiles(_Model):
    """What a block changed besides the files that the user got: hidden ones, and those in /tmp."""

    files: list[FileRef] = Field(default_factory=list)
    folders: list[str] = Field(default_factory=list)
    removed: list[str] = Field(default_factory=list)
    is_all: bool = False
    """Whether those that the user got are among them, as in a saved conversation."""
    has_unlisted: bool = False


class SavedValues(_Model):
    """A language's variables. Only a sandbox of the same chat ever reads the file."""

    file: FileRef
    summary: SnapshotSummary


class Trace(_Model):
    """What restoring needs to know of how a block went."""

    status: Status = "ok"
    output: int | None = None
    """The fingerprint of what it showed."""
    read_as_attached: list[str] = Field(default_factory=list)


class Prose(_Model):
    type: Literal["prose"] = "prose"
    text: str


class Thinking(_Model):
    type: Literal["thinking"] = "thinking"
    text: str


class Note(_Model):
    type: Literal["note"] = "note"
    kind: Literal["info", "warning", "outcome", "problem"]
    text: str


class Rejection(_Model):
    """A reply that was sent back to the model. The user sees only a note about it."""

    type: Literal["rejection"] = "rejection"
    reason: Literal[
        "useless",
        "repeated",
        "invented_data",
        "redefining",
        "installing",
        "unrun",
        "unbacked",
        "no_output",
        "limit",
    ]
    reply: str = ""
    """A model tends to repeat what it sees, so a reply of no use is left out."""
    feedback: str


class Step(_Model):
    type: Literal["step"] = "step"
    code: str
    language: Language
    status: Status | Literal["pending", "declined"] = "pending"
    output: str = ""
    """What it has printed so far, until there is an execution."""
    execution: Execution | None = None
    """Without its files' contents, and without its calls."""
    trace: Trace | None = None
    """In a saved conversation, if it has run. One that the model was not told of has only this."""
    functions: dict[str, list[str]] = Field(default_factory=dict)
    """The host's that it could call, with the names of their parameters."""
    calls: list[FunctionCall] = Field(default_factory=list)
    """If it is run again, they are answered from here."""
    files: list[FileRef] = Field(default_factory=list)
    rows: dict[int, FileRef] = Field(default_factory=dict)
    """In a chat, each of its tables whole, by its place among them, if there was room."""
    previews: dict[str, Preview] = Field(default_factory=dict)
    """In a chat, those of the variables that it changed."""
    is_edited: bool = False
    """Whether the user has changed the model's code."""
    pictures: list[FileRef] = Field(default_factory=list)
    """Small copies of its charts, if the model could see."""
    removed: list[str] = Field(default_factory=list)
    """Names that are not in the work folder afterwards. A file made in /tmp is among them."""
    notes: list[str] = Field(default_factory=list)
    """What the model is told besides the output, such as that variables were lost."""
    mismatch: str = ""
    """What it is told in place of the output, if its value is not of the type asked for."""
    seed: str = ""
    timeout: float | None = None
    """If it has a time limit of its own."""
    statements: list[Statement] | None = None
    """None until a kernel has seen the code. An earlier release's step also lacks what follows."""
    completed: int = 0
    """How many of them ran to their end."""
    effects: Effects | None = None
    observations: Observations | None = None
    """None if it was not watched."""
    other_files: OtherFiles | None = None
    """None if they are not all known."""
    values: SavedValues | None = None
    """The variables right after it, if they were saved then."""

    @property
    def kernel(self) -> Kernel:
        return kernel_of(self.language)

    @property
    def completed_code(self) -> str:
        """Up to the end of the last statement that ran to its end."""
        completed = (self.statements or [])[: max(self.completed, 0)]
        return self.code[: completed[-1].end] if completed else ""

    @property
    def result(self) -> Execution:
        assert self.execution, "the step has not finished"
        return self.execution

    def whole(self, read: Callable[[FileRef], bytes | None]) -> Execution | None:
        """The execution as it was, with those of its files that are not missing."""
        found = ((file, read(file)) for file in self.files)
        files = [File(name=f.name, mime=f.mime, data=data) for f, data in found if data is not None]
        return self.execution and self.execution.model_copy(update={"files": files})

    @property
    def gist(self) -> str:
        """The line that says most: the last of its error, or the first that does some work."""
        if self.execution and self.status not in ("ok", "timeout"):
            return error_line(self.execution)
        lines = filter(None, map(str.strip, self.code.splitlines()))
        return next((line[:200] for line in lines if not line.startswith(_NOT_THE_GIST)), "")


class Comparison(_Model):
    """How the try that counts stands among the others."""

    agreement: Agreement | None
    text: str
    is_a_warning: bool
    differing: list[int]
    """The ids of the tries that gave another answer."""


Part = Annotated[Prose | Thinking | Note | Rejection | Step, Field(discriminator="type")]


class NoVariableError(Exception):
    """Its arguments are the names that there are."""


Fetch = Callable[[str | None], object]
"""Gives a variable's value, or for None the only value that the block has shown.

It raises NoVariableError, or UnsupportedError if the value cannot leave the sandbox.
"""
Examine = Callable[[Step, Execution, Fetch], Execution]
"""Looks at a block's values while its sandbox is still there, and may add to what it showed."""


class Turn(_Model):
    """Something that the user did, and all that came of it."""

    id: int = Field(0, exclude=True)
    kind: Literal["question", "file", "code"]
    prompt: str = ""
    output_shape: str = ""
    """If the caller wants a value, the form that the model is asked for."""
    upload: FileRef | None = None
    read_as: dict[str, JsonValue] = Field(default_factory=dict)
    """What the user has chosen for the upload."""
    card: Attachment | None = None
    unpacked: FileRef | None = None
    """The members of an archive, one after another."""
    combined: Attachment | None = None
    """If it is the last of some files with the same columns, the tables made of them all."""
    pictures: list[FileRef] = Field(default_factory=list)
    """A small copy of the upload, once a model that can see has been asked."""
    thumbnail: FileRef | None = None
    rows: dict[str, FileRef] = Field(default_factory=dict)
    """Those of its tables that the user has opened, whole, by a digest of how they are read."""
    replaces: str = ""
    """The name of another file, which is to be removed if the upload can be read."""
    removes: str = ""
    """The name of a file that is gone from here on."""
    has_an_old_reading: bool = False
    """Whether the card is from an earlier reader, and is yet to be compared with today's."""
    parts: list[Part] = Field(default_factory=list)
    answer: str = ""
    """What the model is to remember as its answer."""
    account: Account | None = None
    usage: Usage | None = None
    ending: StopReason | Literal["done", "refused", "failed"] | None = None
    """A turn is `refused` for its own fault, and has `failed` if a service did."""
    attempt: int = 0
    """How often the user has pressed Retry on this question."""
    superseded: bool = False
    """Whether it does not count, since it was retried or another try was chosen."""
    try_of: int = 0
    """For a further try at a question, the id of the first."""
    try_number: int = 1
    comparison: Comparison | None = None
    context: tuple[int, int] | None = None
    """The tokens in the model's window afterwards, and how many it has room for."""
    too_long_for: list[str | None] = Field(default_factory=list)
    """The model's name, each time that it refused a prompt that we thought would fit."""

    @classmethod
    def question(cls, prompt: str) -> Self:
        return cls(kind="question", prompt=checked_prompt(prompt))

    @classmethod
    def own_block(cls, code: str, language: str) -> Self:
        block = checked_block(code, language)
        return cls(kind="code", parts=[Step(code=block.code, language=block.language)])

    @property
    def question_id(self) -> int:
        """All tries at a question share it."""
        return self.try_of or self.id

    @property
    def cards(self) -> list[Attachment]:
        """Once the files that it combined are gone, a card may have nothing to say."""
        combined = self.combined if self.combined and self.combined.says_something else None
        return [card for card in (self.card, combined) if card]

    def without(self, names: Collection[str]) -> Self:
        """A copy that lacks the cards of these files, or itself if it has none of them."""
        combined = self.combined.tables if self.combined else []
        gone: dict[str, None] = {}
        if self.card and self.card.name in names:
            gone["card"] = None
        if any(name in names for table in combined for name in table.files):
            gone["combined"] = None
        return self.model_copy(update=gone) if gone else self

    @property
    def has_an_answer(self) -> bool:
        """A partial one counts."""
        gave_up = any(part.type == "note" and part.kind == "outcome" for part in self.parts)
        return bool(self.answer) and not gave_up

    @property
    def steps(self) -> list[Step]:
        return [part for part in self.parts if isinstance(part, Step)]

    @property
    def finished_steps(self) -> list[Step]:
        return [step for step in self.steps if step.execution]

    @property
    def executions(self) -> list[Execution]:
        return [step.result for step in self.finished_steps]

    @property
    def warnings(self) -> list[str]:
        return [part.text for part in self.parts if part.type == "note" and part.kind == "warning"]

    @property
    def problem(self) -> str:
        """Why it has failed or was refused."""
        notes = (part for part in reversed(self.parts) if part.type == "note")
        return next((note.text for note in notes if note.kind == "problem"), "")

    def snapshot(self) -> Self:
        """A copy that stays as it is while the turn goes on."""
        return self.model_copy(update={"parts": [part.model_copy() for part in self.parts]})

    def preface_of(self, step: Step) -> str:
        """What the model wrote before that block."""
        before = next((one for one, other in pairwise(self.parts) if other is step), None)
        return before.text.strip() if isinstance(before, Prose) else ""

    @property
    def files(self) -> list[FileRef]:
        made = [file for step in self.steps for file in step.files]
        return [*filter(None, [self.upload, self.thumbnail]), *made]

    @property
    def title(self) -> str:
        return " ".join((self.upload.name if self.upload else self.prompt).split())[:80]

    @property
    def as_text(self) -> str:
        """The question, the code with its output, and the answer."""
        texts = [self.upload.name if self.upload else self.prompt]
        for part in self.parts:
            if part.type == "step" and (done := part.execution):
                texts += [done.code, done.stdout, done.value or "", done.error or ""]
            elif part.type == "step":
                texts += [part.code, part.output]
            elif part.type != "rejection":
                texts.append(part.text)
        return "\n".join(text.strip() for text in texts if text.strip())

    @property
    def words(self) -> str:
        """What a search looks through."""
        said = [part.text for part in self.parts if isinstance(part, Prose)]
        code, names = [step.code for step in self.steps], [file.name for file in self.files]
        return folded("\n".join([self.prompt, *said, *code, *names]))
