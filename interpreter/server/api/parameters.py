"""What the API takes. A parameter that is not here, or a value that is not, is refused by name."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from interpreter.core.limits import LARGEST_TEXT_BYTES, MOST_ATTACHMENTS

_MOST_MESSAGES, _MOST_PARTS, _MOST_NAMES = 2000, 200, 100

Id = Annotated[str, Field(max_length=200)]
Ids = Annotated[list[Id], Field(max_length=MOST_ATTACHMENTS)]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


class _Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: object) -> object:
        """Clients send null for what they leave out."""
        if not isinstance(given, dict):
            return given
        if len(given) > _MOST_NAMES:
            raise ValueError("It has far more names than the API knows")
        return {name: value for name, value in given.items() if value is not None}


def _or_text(kind: Any, shape: Any) -> BeforeValidator:
    """A string is short for the `shape` of it. With a union, errors would name both forms."""
    return BeforeValidator(
        lambda given: shape(given) if isinstance(given, str) else given,
        json_schema_input_type=str | kind,
    )


class Part(_Parameters):
    """Text, a file or a picture. The last two come by id, or in base64."""

    model_config = ConfigDict(extra="ignore")  # a reply that is sent back has more

    type: Literal[
        "text", "input_text", "output_text", "file", "input_file", "image_url", "input_image"
    ]
    text: str = ""
    file_id: Id = ""
    filename: str = ""
    file_data: str = ""
    image_url: str = ""
    file_url: str = ""

    @model_validator(mode="before")
    @classmethod
    def _flattened(cls, given: object) -> object:
        """Chat completions nest what responses do not."""
        if isinstance(given, dict) and isinstance(file := given.get("file"), dict):
            return given | file
        if isinstance(given, dict) and isinstance(picture := given.get("image_url"), dict):
            return given | {"image_url": picture.get("url")}
        return given


class Item(_Parameters):
    """A message, or something else that an earlier response had as its output."""

    model_config = ConfigDict(extra="ignore")

    type: Literal["message", "code_interpreter_call", "reasoning"] = "message"
    role: Literal["user", "assistant", "system", "developer"] = "user"
    content: Annotated[
        list[Part],
        Field(max_length=_MOST_PARTS),
        _or_text(list[Part], lambda text: [{"type": "text", "text": text}]),
    ] = []
    container_id: Id = ""


Items = Annotated[list[Item], Field(min_length=1, max_length=_MOST_MESSAGES, fail_fast=True)]


class NoNetwork(_Parameters):
    type: Literal["disabled"]


class _Container(_Parameters):
    file_ids: Ids = []
    memory_limit: Literal["1g", "4g", "16g", "64g"] | None = None
    network_policy: NoNetwork | None = None


class Expiry(_Parameters):
    anchor: Literal["last_active_at"]
    minutes: int = Field(ge=1, le=1_000_000)


class NewContainer(_Container):
    name: str = Field(max_length=200)
    expires_after: Expiry | None = None


class ContainerFileById(_Parameters):
    file_id: Id


class ContainerChoice(_Container):
    type: Literal["auto"]
    id: SkipJsonSchema[Id] = Field("", min_length=1, exclude=True)
    """If the caller has given only that."""


class CodeInterpreter(_Parameters):
    type: Literal["code_interpreter"]
    container: Annotated[
        ContainerChoice, _or_text(ContainerChoice, lambda text: {"type": "auto", "id": text})
    ]


class PlainText(_Parameters):
    type: Literal["text"]


class TextOptions(_Parameters):
    format: PlainText | None = None
    verbosity: Literal["medium"] = "medium"


class Reasoning(_Parameters):
    effort: Effort | None = None
    summary: Literal["auto"] = "auto"


class StreamOptions(_Parameters):
    include_usage: bool = False
    include_obfuscation: Literal[False] = False


class _Asking(_Parameters):
    model: str = Field("", max_length=1000)
    stream: bool = False
    stream_options: StreamOptions = StreamOptions()
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: Literal[1] = 1
    top_logprobs: Literal[0] = 0
    metadata: dict[Annotated[str, Field(max_length=64)], Annotated[str, Field(max_length=512)]] = (
        Field({}, max_length=16)
    )
    # These permit or hint at something, and change no answer.
    parallel_tool_calls: bool = True
    service_tier: Literal["auto", "default"] = "auto"
    user: str = ""
    safety_identifier: str = ""
    prompt_cache_key: str = ""


def _mode_of(choice: object) -> object:
    return "required" if choice == {"type": "code_interpreter"} else choice


class NewResponse(_Asking):
    input: Annotated[Items, _or_text(list[Item], lambda text: [{"content": text}])]
    instructions: str | None = Field(None, max_length=LARGEST_TEXT_BYTES)
    previous_response_id: Id | None = None
    tools: list[CodeInterpreter] = Field([], max_length=1)
    tool_choice: Annotated[Literal["auto", "required", "none"], BeforeValidator(_mode_of)] = "auto"
    include: list[Literal["code_interpreter_call.outputs", "reasoning.encrypted_content"]] = Field(
        [], fail_fast=True
    )
    store: bool = True
    background: bool = False
    max_output_tokens: int | None = Field(None, ge=16)
    max_tool_calls: int | None = Field(None, ge=1)
    reasoning: Reasoning = Reasoning()
    text: TextOptions = TextOptions()
    truncation: Literal["auto", "disabled"] = Field("auto", description="A cut is warned of.")


def _empty(given: object) -> None:
    if given:
        raise ValueError("It is not supported. Leave it out")


_Empty = Annotated[None, BeforeValidator(_empty)]


class NewCompletion(_Asking):
    messages: Items
    store: bool = False
    max_tokens: int | None = Field(None, ge=16)
    max_completion_tokens: int | None = Field(None, ge=16)
    reasoning_effort: Effort | None = None
    tools: list[Any] = Field([], description="They are never called, as `tool_choice` allows.")
    tool_choice: Literal["auto", "none"] = "auto"
    response_format: PlainText | None = None
    n: Literal[1] = 1
    frequency_penalty: Literal[0] = 0
    presence_penalty: Literal[0] = 0
    logprobs: Literal[False] = False
    stop: _Empty = None
    logit_bias: _Empty = None
    modalities: list[Literal["text"]] = Field([], fail_fast=True)
    verbosity: Literal["medium"] = "medium"
