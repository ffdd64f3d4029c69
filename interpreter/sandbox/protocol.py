"""The messages that pass between the host and the runner. Those from the runner are untrusted."""

import struct
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, TypeAdapter, ValidationError

from interpreter.core.cards import Precedent
from interpreter.core.languages import Kernel
from interpreter.core.limits import PIECE
from interpreter.core.results import Status

LARGEST_HEADER = 4 << 20
SNAPSHOT_PATH = "/tmp/.cache/values"
ROWS_FOLDER = "/tmp/.cache/rows"
EXPORT_PATH = "/tmp/.cache/export"
_LENGTHS = struct.Struct(">II")

Stream = Literal[
    "stdout", "stderr", "value", "tables", "formulas", "outline", "report", "observations"
]
"""What a block sends back in chunks, while it runs."""
_Count = Annotated[int, Field(ge=0, lt=2**63)]


class ProtocolError(Exception):
    """The runner broke the format, so nothing more that it says can be believed."""


class _Message(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, defer_build=True)


class _Job(_Message):
    timeout: float | None = Field(default=None, exclude=True)
    """None stands for the sandbox's own limit."""
    draw: bool = False
    """Whether its charts and tables are wanted."""
    room_for_rows: int = 0
    """Within so many bytes, its tables are also written whole, into `ROWS_FOLDER`."""


class StandIn(_Message):
    """What a read of an attachment that leaves out its options is to give."""

    tables: list[tuple[str | None, str, str]]
    """Each with its sheet, its variable, and the code that loads it."""
    is_sure: bool
    """If not, pandas reads the file, and the code is only told where the table is."""


class AttachedTable(_Message):
    """What JavaScript needs to make a table, when the code first uses it."""

    files: list[str]
    load: str
    version: str
    """It changes each time that the file is attached."""
    is_unchanged: bool
    is_alone: bool
    """Whether it is the file's only table, and so what a `require` of the file gives."""


class Execute(_Job):
    type: Literal["execute"] = "execute"
    code: str
    language: Kernel = "python"
    is_typescript: bool = False
    draw: bool = True
    full_output: bool = False
    prints_in_full: bool = True
    """If not, numbers and tables are abridged as in the first release, whose block it is."""
    stand_ins: dict[str, StandIn] = {}
    tables: dict[str, AttachedTable] = {}
    number: int = 0
    """What tracebacks call it."""
    seed: str = ""
    """For its random numbers, in 32 hexadecimal digits. Without one they are left to chance."""
    watched: list[str] = []
    """The variables whose fingerprints are wanted even if it does not change them."""
    watches_data: bool = False
    watched_files: list[str] = []
    """Those of which it is to be said whether the code has read them."""
    wants_previews: bool = False
    """Of the variables that it changes."""
    functions: dict[str, list[str]] = {}
    """Those of the host that it may call, each with the names of its parameters."""
    result: str = ""
    """The variable for a typed answer. If it shows just one value, that can be exported too."""


class _StateJob(_Job):
    language: Kernel
    timeout: float | None = Field(default=60, exclude=True)


class Parse(_StateJob):
    """Describe the code's statements, without running it."""

    type: Literal["parse"] = "parse"
    code: str
    is_typescript: bool = False
    error: str
    """What it failed with, if it has been run."""


class Save(_StateJob):
    """Write the variables' values to a file."""

    type: Literal["save"] = "save"
    path: str = SNAPSHOT_PATH


class Restore(_StateJob):
    """Read the values in such a file, and set them aside."""

    type: Literal["restore"] = "restore"
    path: str = SNAPSHOT_PATH


class Bind(_StateJob):
    """Give those values their names."""

    type: Literal["bind"] = "bind"
    names: list[str]
    is_last: bool
    """If so, it is all that are left, except those named."""


class Export(_StateJob):
    """Write a variable's value to a file, in the form that the host may read."""

    type: Literal["export"] = "export"
    timeout: float | None = Field(default=180, exclude=True)
    name: str | None
    """None stands for the value that the last block has kept."""
    path: str = EXPORT_PATH
    room: int


class Describe(_StateJob):
    """Send a preview of each variable."""

    type: Literal["describe"] = "describe"


class Checkpoint(_StateJob):
    """Keep a frozen fork of the kernel, in place of any earlier one."""

    type: Literal["checkpoint"] = "checkpoint"
    language: Literal["python"] = "python"


class Rollback(_StateJob):
    """End the kernel. The job succeeds if the checkpoint has taken its place."""

    type: Literal["rollback"] = "rollback"
    to_checkpoint: bool


class Pin(_Message):
    """A table as its card has it."""

    sheet: str | None
    title: str
    variable: str
    totals: str | None
    load: str
    parts: dict[str, str] = {}
    combine: str = ""


class _FileJob(_Job):
    language: Literal["python"] = "python"
    # Whatever the limit for a block is: the strict profile's would hardly see pandas imported.
    timeout: float | None = Field(default=180, exclude=True)


class Unpack(_FileJob):
    """Put an archive's files into a folder, and list them. Any other file is left alone."""

    type: Literal["unpack"] = "unpack"
    name: str
    folder: str
    room: int
    """The most bytes that they may have."""
    earlier: list[str]
    """The files that they replace."""


class _Reading(_FileJob):
    room: int
    """The memory that the tables may take."""
    largest_text: int | None
    """A table of text with more bytes becomes a view."""


class _Read(_Reading):
    name: str
    members: list[str]
    read_as: dict[str, JsonValue]
    precedent: Precedent = Field(default_factory=Precedent)


class Load(_Read):
    """Read an attached file, load its tables, and send its card."""

    type: Literal["load"] = "load"
    earlier: list[Pin]
    """The tables of the file that it replaces."""
    taken: list[str]
    """The variables of the other files."""
    binds: bool = True
    """Whether the tables are wanted, and not only the card."""
    variable: str | None = None
    """For its only table, if the caller has chosen."""


class Part(_Message):
    """An attachment that has a table with the same columns as another's."""

    name: str
    read_as: dict[str, JsonValue]
    precedent: Precedent
    tables: list[Pin]
    is_new: bool
    """Whether no code has seen its tables, so that the other files may still change them."""


class Combine(_Reading):
    """Read these files together, load the combined tables, and send their card."""

    type: Literal["combine"] = "combine"
    files: list[Part]
    earlier: list[Pin]
    taken: list[str]


class Reload(_FileJob):
    """Load a file's tables as they were loaded before."""

    type: Literal["reload"] = "reload"
    tables: list[Pin]
    earlier: list[Pin]


class Show(_FileJob):
    """Hand over an attached table, as if a block had displayed it."""

    type: Literal["show"] = "show"
    draw: bool = True
    variable: str
    table: str
    """Its name, if the variable holds a database."""


class Compare(_Read):
    """Say whether a file's tables would be other ones if it were read again."""

    type: Literal["compare"] = "compare"
    tables: list[Pin]
    is_whole: bool
    """Whether those are all that it had."""


class Shrink(_Job):
    """Send a picture as a small PNG or JPEG. A process of its own does that, and no kernel."""

    type: Literal["shrink"] = "shrink"
    language: Literal["python"] = "python"
    timeout: float | None = Field(default=30, exclude=True)
    name: str
    longest_side: int
    most_bytes: int


class WarmUp(_Job):
    type: Literal["warm_up"] = "warm_up"
    language: Literal["python"] = "python"
    step: str


_AboutState = Parse | Save | Restore | Bind | Export | Describe | Checkpoint | Rollback
Job = Execute | Unpack | Load | Combine | Reload | Show | Compare | Shrink | WarmUp | _AboutState


class Run(_Message):
    type: Literal["run"] = "run"
    block: int
    job: Job
    timeout: float
    limits: dict[Stream, int]


class Interrupt(_Message):
    type: Literal["interrupt"] = "interrupt"
    block: int


class Return(_Message):
    """Its payload is what the kernel is told of a call."""

    type: Literal["return"] = "return"
    block: int


class Probe(_Message):
    type: Literal["probe"] = "probe"
    sentinel: str
    scratch: int | None = None
    """The limit to which the runner is to hold the work folder from now on."""


class Signal(_Message):
    type: Literal["ping", "expect_load", "heartbeat"]


class FileRequest(_Message):
    type: Literal["create", "append", "read", "make_folder", "remove"]
    name: str
    offset: int = 0


Request = Run | Interrupt | Return | Probe | Signal | FileRequest


class ScratchReport(_Message):
    limit: int
    unseen: list[str]
    """The ways to hide a file that the runner has tried, and then not noticed."""
    runs_programs: bool


class PodReport(_Message):
    holds_the_log: bool
    """Whether the runner can still write to what the node logs."""
    session_status: str
    """From /proc, about the process that keeps the connection open."""
    session_is_open: bool
    """Whether the code could reach that process's memory."""
    runs_programs_in: list[str]
    counts_only_ours: bool
    """Whether the limit on processes holds, and counts none outside the pod."""


class Report(_Message):
    type: Literal["report"]
    version: Literal[2]
    hostname: str
    folder: str
    environment: dict[str, str]
    files: dict[str, str]
    interpreters: dict[str, str | None]
    other_processes: int
    mount_contents: dict[str, str]
    listings: dict[str, list[str]]
    sentinel_visible: bool
    scratch_files: int
    writable: list[str]
    sockets: list[str]
    interfaces: dict[str, bool]
    unix_sockets: int
    can_signal: bool
    personality_error: int
    scratch: ScratchReport | None = None
    pod: PodReport | None = None


class Chunk(_Message):
    type: Literal["chunk"]
    block: int
    stream: Stream


class Call(_Message):
    """Of a function of the host's. Its payload has the arguments."""

    type: Literal["call"]
    block: int
    number: _Count
    name: str = Field(max_length=200)


class Change(_Message):
    """What a block did to a name, by the sandbox's own word."""

    name: str
    kind: Literal["file", "folder", "removed", "other"]
    size: int


class Finished(_Message):
    type: Literal["finished"]
    block: int
    status: Status
    error: str | None
    seconds: float = Field(ge=0, allow_inf_nan=False)
    left_out: dict[Stream, _Count] = {}
    """How many characters were cut from each stream that went past its limit."""
    lost: list[Kernel] = []
    """The languages whose variables are gone."""
    read_as_attached: list[str] = []
    missing_package: dict[str, str] | None = None
    opened: list[str] = []
    """Those of the job's `watched_files` that were read."""
    changes: list[Change] = []
    unlisted: _Count = 0
    """How many more changes there were."""
    exceeded_scratch: bool = False
    """If so, the sandbox must go, with its files."""


class Answer(_Message):
    type: Literal["answer"]
    error: str | None


Reply = Report | Chunk | Call | Finished | Answer
_REPLIES = TypeAdapter[Reply](Annotated[Reply, Field(discriminator="type")])


def encode(request: Request, payload: bytes = b"") -> bytes:
    header = request.model_dump_json().encode()
    return _LENGTHS.pack(len(header), len(payload)) + header + payload


class Decoder:
    """Turns bytes, however they are split, into frames. It holds at most one frame."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> Iterator[tuple[Reply, bytes]]:
        self._buffer += data
        while len(self._buffer) >= _LENGTHS.size:
            header_size, payload_size = _LENGTHS.unpack_from(self._buffer)
            if header_size > LARGEST_HEADER or payload_size > PIECE:
                raise ProtocolError("an oversized frame")
            payload_start = _LENGTHS.size + header_size
            end = payload_start + payload_size
            if len(self._buffer) < end:
                return
            try:
                header = _REPLIES.validate_json(self._buffer[_LENGTHS.size : payload_start])
            except ValidationError:
                raise ProtocolError("a garbled frame") from None
            payload = bytes(memoryview(self._buffer)[payload_start:end])
            del self._buffer[:end]
            yield header, payload
