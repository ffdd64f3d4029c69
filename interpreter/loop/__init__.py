"""From a question to its answer. Start at `question`, which has the loop itself."""
