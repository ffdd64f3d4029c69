"""How Ollama reads a model's name."""

import re


def is_in_a_cloud(name: str) -> bool:
    return bool(re.search(r":(.*-)?cloud$", name, re.IGNORECASE))


def stands_for(given: str, installed: str) -> bool:
    return installed.lower() in (given.lower(), f"{given.lower()}:latest")
