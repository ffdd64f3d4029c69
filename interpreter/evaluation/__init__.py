"""Scores a model on bundled tasks, whose files are generated and whose answers are computed."""
