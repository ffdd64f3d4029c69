"""Runs code in throwaway sandboxes, each of which first proves its isolation."""
