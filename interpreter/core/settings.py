"""Settings, from keywords, then the environment, then the user's TOML file."""

import inspect
import os
import re
import tomllib
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    InstanceOf,
    SecretStr,
    ValidationError,
    ValidationInfo,
)
from pydantic_core import ErrorDetails

from interpreter.core.addresses import parse_base_url, parse_ollama_host
from interpreter.core.errors import InputError, wrong_type
from interpreter.core.functions import Function, checked_functions
from interpreter.core.interchange.values import kind_of
from interpreter.core.limits import LONGEST_TIMEOUT_SECONDS, MIB
from interpreter.core.text import decode_text
from interpreter.core.version import APP_NAME

_MOST_SANDBOXES = 256
_MOST_ATTEMPTS = 25
_MAY_HOLD_A_KEY = "api_key", "base_url", "ollama_host"


def _parse_size(value: object, smallest_mib: int, largest_mib: int) -> int:
    """Read a size as Docker does, in powers of 1024, and round it down to whole MiB."""
    match = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?([kmgt]?)(?:i?b)?", str(value).strip().lower())
    if not match:
        raise ValueError("Input should be a size such as 512m or 2g")
    mebibytes = int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " ")) // MIB
    if not smallest_mib <= mebibytes <= largest_mib:
        raise ValueError(f"Input should be a size from {smallest_mib}m to {largest_mib // 1024}g")
    return mebibytes * MIB


def _parse_memory(value: object) -> int:
    return _parse_size(value, 128, 1024 * 1024)


def _parse_scratch(value: object) -> int:
    return _parse_size(value, 16, 16 * 1024 * 1024)


def _parse_storage(value: object) -> int:
    return _parse_size(value, 1, 16 * 1024 * 1024)


def _check_key(value: SecretStr) -> SecretStr | None:
    """Anything else could not be sent, and the HTTP client's complaint would quote it."""
    key = value.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise ValueError("Input should be the key alone, in ASCII and without spaces")
    return SecretStr(key) if key else None


def _check_model(value: str, others: ValidationInfo) -> str:
    """Servers other than Ollama often name a model by its path."""
    is_a_path = others.data.get("base_url") and value.isprintable() and 0 < len(value) <= 1000
    return value if is_a_path else _check_name(value)


def _check_name(value: str) -> str:
    if not re.fullmatch(r"\w[\w.:/@-]{0,254}", value) or ".." in value:
        raise ValueError("Input should be a name such as NAME or NAME:TAG, without spaces")
    return value


def _check_lower_case(value: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.:/@-]*", re.sub(r":[\w.-]+$", "", value, flags=re.A)):
        raise ValueError("Input should be in lower case, as Docker requires")
    return value


def _check_namespace(value: str) -> str:
    if not re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", value):
        raise ValueError("Input should be up to 63 small letters, digits and hyphens")
    return value


def _check_folder(value: Path) -> Path:
    if "\0" in str(value):
        raise ValueError("Input should be the path of a folder")
    return Path(os.path.expanduser(value)).absolute()


def _check_plain(function: Callable[[Any], bool]) -> Callable[[Any], bool]:
    if inspect.iscoroutinefunction(function):
        raise ValueError("Input should be a plain function, which may block even under asyncio")
    return function


def _setting(default: object, metavar: str, description: str, **rules: Any) -> Any:
    """The command line makes a flag of it, with `metavar` standing for the value."""
    return Field(default, title=metavar, description=description, **rules)


_Name = Annotated[str, AfterValidator(_check_name)]
_Seconds = Annotated[float, Field(gt=0, le=LONGEST_TIMEOUT_SECONDS, allow_inf_nan=False)]


class Settings(BaseModel):
    """Every setting. A limit that is None comes from the profile."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    base_url: Annotated[str, AfterValidator(parse_base_url)] | None = _setting(
        None, "URL", "An OpenAI-compatible server, in place of Ollama."
    )
    api_key: Annotated[SecretStr, AfterValidator(_check_key)] | None = None
    """Never a flag: other users of the machine can read a command line."""
    model: Annotated[str, AfterValidator(_check_model)] | None = _setting(
        None, "NAME", "The model to ask."
    )
    ollama_host: Annotated[str, AfterValidator(parse_ollama_host)] = _setting(
        "http://127.0.0.1:11434", "URL", "Where Ollama runs."
    )
    allow_cloud: bool = _setting(False, "", "Permit a model that runs in a cloud.")
    context_tokens: int | None = _setting(None, "N", "The size of the model's window.", ge=512)
    reply_tokens: int | None = _setting(None, "N", "The longest reply, with its thinking.", ge=16)
    thinking: bool | None = _setting(None, "", "Have the model think before it replies.")
    temperature: float | None = _setting(
        None, "N", "How freely the model writes, from 0 to 2.", ge=0, le=2
    )
    vision: bool | None = _setting(None, "", "Show the model pictures and its own charts.")
    strategy: Literal["auto", "tools", "fenced", "guided"] = _setting(
        "auto", "NAME", "How the model is prompted: auto, tools, fenced or guided."
    )
    instructions: str = _setting("", "TEXT", "Added to the system prompt.")
    max_steps: int = _setting(8, "N", "The most blocks to run for a question.", ge=1)
    question_timeout: _Seconds | None = _setting(
        None, "SECONDS", "After this long, the model answers from what it has found."
    )
    attempts: int = _setting(
        1, "N", "How many independent tries at a question to compare.", ge=1, le=_MOST_ATTEMPTS
    )
    watch_data: bool = _setting(True, "", "Notice when code loses, repeats or misses rows.")
    run_code: bool = _setting(True, "", "Run the model's code. Without this, it is only shown.")
    approve: Annotated[Callable[[Any], bool], AfterValidator(_check_plain)] | None = None
    tools: Annotated[tuple[InstanceOf[Function], ...], BeforeValidator(checked_functions)] = ()

    profile: Literal["standard", "strict"] = _setting(
        "standard", "NAME", "A set of limits: standard or strict."
    )
    timeout: _Seconds | None = _setting(None, "SECONDS", "The time limit for a block.")
    memory: Annotated[int, BeforeValidator(_parse_memory)] | None = _setting(
        None, "SIZE", "The memory limit, such as 512m or 4g."
    )
    scratch: Annotated[int, BeforeValidator(_parse_scratch)] | None = _setting(
        None, "SIZE", "Disk space for files that are too large for the memory, such as 20g."
    )
    cpus: float | None = _setting(None, "N", "The CPU limit.", ge=0.1, allow_inf_nan=False)
    pids: int | None = _setting(None, "N", "The limit on processes and threads.", ge=32, le=32_768)
    image: Annotated[_Name, AfterValidator(_check_lower_case)] | None = _setting(
        None, "NAME", "The sandbox image's name."
    )
    runtime: _Name | None = _setting(
        None, "NAME", "The container runtime, such as crun. On Kubernetes, a RuntimeClass."
    )
    backend: Literal["docker", "kubernetes"] = _setting(
        "docker", "NAME", "Where sandboxes run: docker or kubernetes."
    )
    namespace: Annotated[str, AfterValidator(_check_namespace)] | None = _setting(
        None, "NAME", "The Kubernetes namespace for sandboxes."
    )

    fresh: bool = _setting(False, "", "Use a new sandbox for each block. Only files carry over.")
    full_output: bool = False
    idle_timeout: _Seconds = _setting(1800, "SECONDS", "Release a sandbox that is idle this long.")
    pool_size: int = _setting(
        2, "N", "How many sandboxes to keep started ahead.", ge=0, le=_MOST_SANDBOXES
    )
    max_sandboxes: int = _setting(
        16, "N", "The most sandboxes at once. Further callers wait.", ge=1, le=_MOST_SANDBOXES
    )
    data_dir: Annotated[Path, AfterValidator(_check_folder)] = Field(
        default_factory=lambda: platformdirs.user_data_path(APP_NAME, appauthor=False),
        title="FOLDER",
        description="Where chats, scores and results are kept.",
    )

    max_questions: int = _setting(
        4, "N", "The most questions worked on at once. Others wait.", ge=1, le=_MOST_SANDBOXES
    )
    user_sandboxes: int = _setting(
        2, "N", "The most sandboxes that one user has at once.", ge=1, le=_MOST_SANDBOXES
    )
    user_storage: Annotated[int, BeforeValidator(_parse_storage)] = _setting(
        10 * 1024 * MIB, "SIZE", "How much one user may store, such as 10g."
    )
    user_requests: int = _setting(300, "N", "The most requests of one user in a minute.", ge=1)

    def changed(self, **changes: object) -> "Settings":
        """A change to None is no change."""
        given = self.model_dump(exclude_unset=True)
        return _merge({"the settings": given, "the arguments": changes})

    def replaced(self, changes: Mapping[str, object], without: set[str]) -> "Settings":
        """Those `without` a value from the changes go back to their defaults."""
        kept = self.model_dump(exclude_unset=True, exclude=without)
        return _merge({"the settings": kept, "Settings": changes})


_NAMES = tuple(Settings.model_fields)


def config_file() -> Path:
    return _config_file(*map(os.environ.get, ("XDG_CONFIG_HOME", "HOME")))


@lru_cache(maxsize=1)
def _config_file(*_variables_that_move_it: str | None) -> Path:
    """Finding it took a twentieth of a whole call."""
    return platformdirs.user_config_path(APP_NAME, appauthor=False) / "config.toml"


def load_settings(keywords: Mapping[str, Any]) -> Settings:
    """Merge the sources and validate them. A keyword that is None counts as not given."""
    ollama_host = os.environ.get("OLLAMA_HOST")
    sources: dict[str, Mapping[str, Any]] = {
        str(file := config_file()): _read_config_file(file),
        "the variable OLLAMA_HOST": {"ollama_host": ollama_host or None},
        "the variable INTERPRETER_{NAME}": _read_variables(),
        "the arguments": keywords,
    }
    return _merge(sources)


def _merge(sources: dict[str, Mapping[str, Any]]) -> Settings:
    """The weakest source comes first. A complaint says where the value came from."""
    values, origins = {}, {}
    for origin, source in sources.items():
        for name, value in source.items():
            if name not in _NAMES:
                raise InputError(_unknown_setting(name, origin))
            if isinstance(value, bytes | bytearray):  # pydantic would decode it
                raise wrong_type(f"The setting {name}", value, "text as a str")
            if value is not None:
                values[name], origins[name] = value, origin.replace("{NAME}", name.upper())
    try:
        return Settings(**values)
    except ValidationError as error:
        raise InputError(" ".join(_bad_value(bad, origins) for bad in error.errors())) from None


def _read_variables() -> dict[str, str | None]:
    """Runs on every call, and a settings library would cost more than a ready sandbox does."""
    return {name: os.environ.get(f"INTERPRETER_{name.upper()}") or None for name in _NAMES}


def _read_config_file(file: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(decode_text(file.read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise InputError(
            f"The settings file {file} cannot be read: {error}. "
            'Save it as UTF-8 TOML, with lines such as profile = "strict", or delete it.'
        ) from None
    if isinstance(folder := values.get("data_dir"), str):  # the same wherever the chat is started
        values["data_dir"] = file.parent / os.path.expanduser(folder)
    return values


def _unknown_setting(name: str, origin: str) -> str:
    if name == "files":
        return f"`files` in {origin} is not a setting. Pass it to `run` or `execute`."
    near = get_close_matches(name, _NAMES, n=1)
    remedy = f"Did you mean {near[0]}?" if near else f"Use {', '.join(_NAMES)}."
    return f"Unknown setting {name!r} in {origin}. {remedy}"


def _bad_value(bad: ErrorDetails, origins: Mapping[str, str]) -> str:
    name = str(bad["loc"][0])
    remedy = bad["msg"].removeprefix("Value error, ").replace("Input should", "It should")
    remedy = "It should be a path" if bad["type"] == "path_type" else remedy
    value = "" if name in _MAY_HOLD_A_KEY else f"={bad['input']!r:.200}"
    is_text = isinstance(bad["input"], str)  # as all that a variable or a flag gives
    is_misplaced = bad["type"].endswith("_type") or not isinstance(bad["input"], str | int | float)
    given = f", and is of type {kind_of(bad['input'])}" * (is_misplaced and not is_text)
    return f"Bad setting {name}{value} in {origins[name]}. {remedy}{given}."
