"""Lets the code read a few addresses of your choice. The sandbox itself still has no network.

python examples/allow_some_addresses.py https://example.com/rates.json
"""

import sys

import httpx

import interpreter

ADDRESSES = {"rates": sys.argv[1]}


def download(source: str) -> str:
    """The text of a source. The only one is "rates": JSON with each currency's value in euros."""
    # The code picks a name and never an address, in which it could send your data away.
    return httpx.get(ADDRESSES[source], timeout=10).raise_for_status().text


result = interpreter.run("What are 250 USD in euros?", tools=[download])
print(result.answer)
print("Read:", *(call.arguments["source"] for step in result.steps for call in step.calls))
