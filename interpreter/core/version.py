"""The product's name and release number. The build reads the number from here too."""

APP_NAME = "local-code-interpreter"
__version__ = "0.1.0"
