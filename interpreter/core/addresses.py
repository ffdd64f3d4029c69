"""Reads the addresses of model servers."""

import ipaddress
import re
from contextlib import suppress
from urllib.parse import urlsplit


def parse_ollama_host(value: str) -> str:
    """Spell an address out by Ollama's rules: only a bare host means port 11434."""
    value = value.strip().strip("\"'").strip()
    with suppress(ValueError):
        value = f"[{ipaddress.IPv6Address(value)}]"
    try:
        scheme, host, port, path = _split(value)
    except ValueError:
        raise ValueError("Input should be an address such as http://127.0.0.1:11434") from None
    usual = {"https": 443, "http": 80}[scheme] if "://" in value else 11434
    return f"{scheme}://{host}:{port or usual}{path}"


def parse_base_url(value: str) -> str | None:
    """An empty one means Ollama, so that a flag can overrule the settings file."""
    if not (value := value.strip()):
        return None
    try:
        scheme, host, port, path = _split(value)
        if re.search(r"[?#]", value) or value.startswith("/"):
            raise ValueError(value)
    except ValueError:
        raise ValueError(
            "Input should be an address such as http://127.0.0.1:8080/v1, with no password or "
            "query. A key belongs in api_key"
        ) from None
    path = path.removesuffix("/chat/completions") or "/v1"
    return f"{scheme}://{host}{f':{port}' if port else ''}{path}"


def _split(address: str) -> tuple[str, str, int | None, str]:
    parts = urlsplit(address if "://" in address else f"http://{address}")
    if parts.scheme not in ("http", "https") or re.search(r"[\s@]", parts.netloc):
        raise ValueError(address)
    # People copy the address that the server listens on, which is often the "any" address.
    host = parts.hostname if parts.hostname not in (None, "0.0.0.0", "::") else None
    host = f"[{host}]" if host and ":" in host else host
    return parts.scheme, host or "127.0.0.1", parts.port, parts.path.rstrip("/")
