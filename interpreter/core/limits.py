"""Bounds on what callers may ask for and code may hand back, whatever the profile."""

MIB = 1024 * 1024
PIECE = MIB
"""The size in which files are stored, sent to a sandbox and compared."""
LARGEST_TEXT_BYTES = 1_000_000
LONGEST_TIMEOUT_SECONDS = 86_400
LARGEST_ATTACHMENT_BYTES = 512_000_000
"""Without `scratch`."""
MOST_ATTACHMENTS = 100
MOST_MEMBERS = 10_000
"""Of a folder or an archive."""
MOST_FILES_OUT = 10_000
OUTPUT_BYTES, FULL_OUTPUT_BYTES = 1_000_000, LARGEST_ATTACHMENT_BYTES
"""What a block keeps of each output stream, without and with the setting `full_output`."""
LARGEST_JSON_BYTES = 16_000_000
"""Of a block's tables, or of a file's card."""
