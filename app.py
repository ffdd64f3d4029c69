"""Opens the chat, as `code-interpreter` does."""

from interpreter.cli.main import main

if __name__ == "__main__":
    main()
