"""Asks the first release one question. `release.py` runs this with that release on the path.

That release speaks only to Ollama, so it gets the server as a model of the caller's own, with the
sampling that it asks of Ollama.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import httpx

import interpreter


@dataclass
class Server:
    base_url: str

    def reply(self, request: interpreter.ModelRequest) -> Iterator[str]:
        body = {
            "messages": request.messages,
            "temperature": min(0.4 * request.retry, 0.9),
            "seed": request.retry,
            "max_tokens": 2048,
            "chat_template_kwargs": {"enable_thinking": False},
            "stream": True,
        }
        url = f"{self.base_url}/chat/completions"
        with httpx.stream("POST", url, json=body, timeout=1800, trust_env=False) as response:
            for line in response.raise_for_status().iter_lines():
                if request.cancel.is_set():
                    return
                if line.startswith("data: {"):
                    for choice in json.loads(line.removeprefix("data: ")).get("choices", []):
                        yield choice["delta"].get("content") or ""


if __name__ == "__main__":
    base_url, prompt, *files = sys.argv[1:]
    result = interpreter.run(prompt, files, model=Server(base_url), pool_size=0)
    print(result.model_dump_json())
