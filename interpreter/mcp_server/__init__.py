"""Serves the sandbox to an agent, by the Model Context Protocol."""
