"""Opens the chat, as `code-interpreter` does."""

from interpreter.cli import main

if __name__ == "__main__":
    main()
