"""Bounds on what callers may ask for and code may hand back, whatever the profile."""

MIB = 1024 * 1024
PIECE = MIB
"""The size in which files are stored, sent to a sandbox and compared."""
LARGEST_TEXT_BYTES = 1_000_000
LONGEST_TIMEOUT_SECONDS = 86_400
LARGEST_ATTACHMENT_BYTES = 512_000_000
MOST_ATTACHMENTS = 100
MOST_FILES_OUT = 200
MOST_BYTES_OUT = 256_000_000


def readable_size(size: int) -> str:
    for unit, name in ((10**9, "GB"), (10**6, "MB"), (10**3, "kB")):
        if size >= unit:
            return f"{size / unit:,.1f}".removesuffix(".0") + f" {name}"
    return f"{size} bytes"
