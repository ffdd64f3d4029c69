"""Runs programs side by side under asyncio, each in a sandbox of its own. It needs no model."""

import asyncio

import interpreter

PROGRAMS = [
    ("python", "print(sum(range(101)))"),
    ("javascript", "console.log([3, 1, 2].sort().join())"),
    ("python", "while True: pass"),
]


async def main() -> None:
    runs = [interpreter.aexecute(code, language, timeout=3) for language, code in PROGRAMS]
    for done in await asyncio.gather(*runs):
        print(done.language, done.status, done.stdout.strip())


asyncio.run(main())
