"""The one place that has the release's number. The build reads it too."""

__version__ = "0.1.0"
