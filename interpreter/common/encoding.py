"""Makes sound text of what comes from outside."""

import codecs


def decode_text(data: bytes) -> str:
    """UTF-8, or UTF-16 where a byte-order mark says so, as Windows PowerShell writes it."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig")


def encodable(text: str) -> str:
    """Spell out broken characters, which neither UTF-8 nor JSON can hold."""
    return text.encode(errors="backslashreplace").decode()
