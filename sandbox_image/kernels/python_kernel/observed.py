"""What the present block was seen to do, which the host is told when it ends."""

read_as_attached: set[str] = set()
"""The attachments that pandas read with their cards' options."""
