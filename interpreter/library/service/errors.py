"""Why the chat service refuses a user, where that is not the fault of what they sent."""

from interpreter.core.errors import InputError, InterpreterError


class NotFoundError(InputError):
    """It does not exist, or is somebody else's. The two are not told apart."""


class ForbiddenError(InputError):
    """Only an administrator may do that."""


class TooMuchError(InputError):
    """The user has too much under way."""


class DrainingError(InterpreterError):
    """The server is about to stop."""
