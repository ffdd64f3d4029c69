"""Downloads a model into Ollama."""

from collections.abc import Generator

from interpreter.core.errors import ModelError
from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings
from interpreter.models.ollama.catalog import DEFAULT_MODEL, refuse_cloud_name
from interpreter.models.ollama.connection import PATIENCE_SECONDS, client_options, explained, ollama


def pull(settings: Settings) -> Generator[NoticeEvent, None, None]:
    name, host = settings.model or DEFAULT_MODEL, settings.ollama_host
    refuse_cloud_name(name, settings)
    layers: dict[str | None, tuple[int, int]] = {}
    status = cause = None
    with explained(host), ollama.Client(host, **client_options(PATIENCE_SECONDS)) as client:
        try:
            for report in client.pull(name, stream=True):
                status = report.status
                if report.total:
                    layers[report.digest] = (report.completed or 0, report.total)
                yield _progress(name, layers)
        except ollama.ResponseError as error:
            cause = error.error
    if status != "success":
        raise ModelError(
            f"Ollama could not download {name}: {cause or 'the download broke off'}. Check the "
            "name, the network and the free disk space, then try again: downloads resume."
        )


def _progress(name: str, layers: dict[str | None, tuple[int, int]]) -> NoticeEvent:
    """Ollama reports each layer apart; people want the whole."""
    done = sum(completed for completed, _ in layers.values())
    total = sum(size for _, size in layers.values())
    amount = f": {done / 1e9:.1f} of {total / 1e9:.1f} GB" if total else ""
    fraction = done / total if total else None
    return NoticeEvent(kind="progress", text=f"Downloading {name}{amount}", fraction=fraction)
