"""The settings as keyword arguments. `Settings` declares them; this is for type checkers."""

import os
from collections.abc import Callable, Iterable
from typing import Literal, TypedDict

from interpreter.core.events import CodeEvent
from interpreter.models.custom import Model


class SettingsDict(TypedDict, total=False):
    """Every setting. One that is left out, or None, comes from the environment or the file."""

    base_url: str | None
    api_key: str | None
    model: str | Model | None
    ollama_host: str | None
    allow_cloud: bool | None
    context_tokens: int | None
    reply_tokens: int | None
    thinking: bool | None
    temperature: float | None
    vision: bool | None
    strategy: Literal["auto", "tools", "fenced", "guided"] | None
    instructions: str | None
    max_steps: int | None
    question_timeout: float | None
    attempts: int | None
    watch_data: bool | None
    run_code: bool | None
    approve: Callable[[CodeEvent], bool] | None
    tools: Iterable[Callable[..., object]] | None
    profile: Literal["standard", "strict"] | None
    timeout: float | None
    memory: str | int | None
    scratch: str | int | None
    cpus: float | None
    pids: int | None
    image: str | None
    runtime: str | None
    backend: Literal["docker", "kubernetes"] | None
    namespace: str | None
    fresh: bool | None
    full_output: bool | None
    pool_size: int | None
    max_sandboxes: int | None
    idle_timeout: float | None
    data_dir: str | os.PathLike[str] | None
    max_questions: int | None
    user_sandboxes: int | None
    user_storage: str | int | None
    user_requests: int | None
