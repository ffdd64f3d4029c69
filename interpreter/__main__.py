"""`python -m interpreter` is `code-interpreter`."""

from interpreter.cli.main import main

if __name__ == "__main__":
    main()
