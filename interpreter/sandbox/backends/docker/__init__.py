"""Sandboxes as containers, on Docker or Podman."""
