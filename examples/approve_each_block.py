"""Streams the model's reply, and asks before any of its code is run."""

import interpreter


def ask_first(block: interpreter.CodeEvent) -> bool:
    return input(f"\nRun this {block.language}? [y/N] ").strip().lower() == "y"


for event in interpreter.stream("How many primes are there below 5,000?", approve=ask_first):
    if event.type == "text" or event.type == "output":
        print(event.text, end="", flush=True)
    elif event.type == "done":
        print(f"\n({event.result.stop_reason})")
