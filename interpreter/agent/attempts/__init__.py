"""Independent tries at a question: making them, and comparing what they computed."""
