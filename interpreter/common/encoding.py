"""Decodes a text file that a user saved."""

import codecs


def decode_text(data: bytes) -> str:
    """UTF-8, or UTF-16 where a byte-order mark says so, as Windows PowerShell writes it."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig")
