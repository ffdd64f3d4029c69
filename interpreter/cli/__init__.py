"""The `code-interpreter` command."""
