"""What a failing service or a bad argument raises. A failing program is data, never an error."""

from interpreter.core.diagnosis import Isolation
from interpreter.core.interchange.values import kind_of


class InterpreterError(Exception):
    """The base of every error we raise. Its message names the cause and the remedy."""


class InputError(InterpreterError):
    """An argument or a setting cannot be used."""


class ModelError(InterpreterError):
    """The model cannot be reached, or may not be used."""


class MissingModelError(ModelError):
    """No usable model is installed. `pull_model(error.model)` downloads the one that is needed."""

    def __init__(self, message: str, model: str) -> None:
        super().__init__(message, model)  # both, so that the error can be pickled
        self.model = model

    def __str__(self) -> str:
        return str(self.args[0])


class SandboxError(InterpreterError):
    """A sandbox cannot be built, started or removed."""


class IsolationError(SandboxError):
    """A sandbox could not prove its isolation, so nothing was run in it.

    `error.isolation` holds every check.
    """

    def __init__(self, message: str, isolation: Isolation | None = None) -> None:
        super().__init__(message)
        self.isolation = isolation or Isolation(ok=False, checks=[])


def wrong_type(what: str, given: object, accepted: str) -> InputError:
    return InputError(f"{what} is of type {kind_of(given)}. Pass {accepted}.")


def check_flag(name: str, flag: object) -> None:
    if not isinstance(flag, int | None):  # "no" would count as a yes
        raise wrong_type(f"`{name}`", flag, "True or False")
