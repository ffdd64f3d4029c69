"""Compares the fence scanner with the CommonMark spec's examples, and times the extractor.

.venv/bin/python benchmarks/commonmark.py fenced_code_blocks.json
"""

import argparse
import html
import json
import re
import sys
import time
from pathlib import Path

from interpreter.agent.parsing.extractor import Extractor
from interpreter.agent.parsing.fences import fences

# CommonMark reads a fence that is indented by four spaces as an indented code block.
_MORE_LENIENT = {134}
_SHAPES = {
    "prose": "Word {} and more. ",
    "one block": "x = {}\n",
    "many blocks": "```c\n{}\n```\n",
    "unfenced code": "print({})\n",
}


def seconds_for(shape: str, size: int) -> float:
    text = "".join(map(_SHAPES[shape].format, range(size // 5)))[:size]
    text = f"```python\n{text}" if shape == "one block" else text
    extractor, started = Extractor(), time.perf_counter()
    for at in range(0, len(text), 4):
        extractor.feed(text[at : at + 4])
    extractor.finish(complete=True)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    examples = json.loads(parser.parse_args().examples.read_text(encoding="utf-8"))
    differing = set()
    for example in examples:
        theirs = re.findall(r"<pre><code[^>]*>(.*?)</code></pre>", example["html"], re.DOTALL)
        if [f.content for f in fences(example["markdown"])] != list(map(html.unescape, theirs)):
            differing.add(example["example"])
    print(f"{len(examples) - len(differing)} of {len(examples)} agree. Not: {sorted(differing)}")
    for shape in _SHAPES:
        times = ", ".join(f"{seconds_for(shape, size):.2f} s" for size in (90_000, 900_000))
        print(f"{shape}, 90 and 900 kB: {times}")
    sys.exit(differing != _MORE_LENIENT)


if __name__ == "__main__":
    main()
