"""What writing and reading raise."""


class UnsupportedError(Exception):
    """The value cannot be written. The message ends a sentence that begins with its name."""


class TooLargeError(UnsupportedError):
    pass


class DamagedError(ValueError):
    """The bytes are not what a writer makes."""


def require(holds: object) -> None:
    if not holds:
        raise DamagedError
