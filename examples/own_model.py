"""Uses a server with OpenAI's chat API, such as llama.cpp's, in place of Ollama.

python examples/own_model.py http://127.0.0.1:8080/v1 MODEL_NAME
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import httpx

import interpreter


@dataclass
class ChatServer:
    address: str
    name: str

    def reply(self, request: interpreter.ModelRequest) -> Iterator[str]:
        body = {
            "model": self.name,
            "messages": request.messages,
            "temperature": min(0.3 * request.retry, 1),
            "stream": True,
        }
        url = f"{self.address}/chat/completions"
        with httpx.stream("POST", url, json=body, timeout=600, trust_env=False) as response:
            for line in response.raise_for_status().iter_lines():
                if request.cancel.is_set():
                    return
                if line.startswith("data: {"):
                    for choice in json.loads(line.removeprefix("data: "))["choices"]:
                        yield choice["delta"].get("content") or ""


if len(sys.argv) != 3:
    sys.exit(__doc__)
print(interpreter.run("What is 48271 times 397?", model=ChatServer(*sys.argv[1:])).answer)
