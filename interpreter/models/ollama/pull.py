"""Downloads a model into Ollama."""

from collections.abc import Generator

import httpx
from pydantic import BaseModel

from interpreter.core.errors import ModelError
from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings
from interpreter.models.cloud import refuse_cloud_name
from interpreter.models.ollama.catalog import DEFAULT_MODEL


class _Report(BaseModel):
    status: str = ""
    error: str = ""
    digest: str = ""
    completed: int = 0
    total: int = 0


def pull(http: httpx.Client, settings: Settings) -> Generator[NoticeEvent, None, None]:
    name, report = settings.model or DEFAULT_MODEL, _Report()
    refuse_cloud_name(name, settings)
    layers: dict[str, _Report] = {}
    with http.stream("POST", "/api/pull", json={"model": name}) as response:
        for report in map(_Report.model_validate_json, response.iter_lines()):
            layers |= {report.digest: report} if report.total else {}
            yield _progress(name, list(layers.values()))
    if report.status != "success":
        raise ModelError(
            f"Ollama could not download {name}: {report.error or 'the download broke off'}. Check "
            "the name, the network and the free disk space, then try again: downloads resume."
        )


def _progress(name: str, layers: list[_Report]) -> NoticeEvent:
    """Ollama reports each layer apart; people want the whole."""
    done, total = sum(each.completed for each in layers), sum(each.total for each in layers)
    amount = f": {done / 1e9:.1f} of {total / 1e9:.1f} GB" if total else ""
    fraction = done / total if total else None
    return NoticeEvent(kind="progress", text=f"Downloading {name}{amount}", fraction=fraction)
