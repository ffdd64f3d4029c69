"""From a question to its answer. Start reading at `loop`."""
