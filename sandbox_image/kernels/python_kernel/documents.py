"""What a block can call on a document. The readers are slow to import, so that is put off."""

from collections.abc import Iterable


def read_text(name: str, pages: int | Iterable[int] | None = None) -> str:
    """The text of a document, a picture or a text file. Pages and slides count from 1."""
    from readers.documents import contents

    return contents.read_text(name, pages)


def search_text(name: str, words: str) -> str:
    """The passages that have these words in any case, or else those with the most of them."""
    from readers.documents import contents

    return contents.search_text(name, words)


FUNCTIONS = {"read_text": read_text, "search_text": search_text}
