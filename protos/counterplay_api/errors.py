"""The errors that a caller sees, embedded or remote. Each has the name of its gRPC status code."""


class Error(Exception):
    """The base of all Counterplay's errors."""

    code = "UNKNOWN"


class InvalidInput(Error, ValueError):
    """A game, policy, portfolio or option is wrong."""

    code = "INVALID_ARGUMENT"


class LimitExceeded(InvalidInput):
    """The input is past a stated limit."""

    code = "OUT_OF_RANGE"


class NotFound(Error):
    """There is no such job or stored game."""

    code = "NOT_FOUND"


class WrongState(Error):
    """The job is not in a state that allows this."""

    code = "FAILED_PRECONDITION"


class JobStopped(Error):
    """The job was cancelled or interrupted, and can be resumed."""

    code = "ABORTED"


class ComputationFailed(Error):
    """A solver or a worker failed, so there is no answer."""

    code = "INTERNAL"


class DamagedData(Error):
    """Stored data is damaged, or comes from a newer version."""

    code = "DATA_LOSS"


class QueueFull(Error):
    """The services hold as many unfinished jobs as they allow."""

    code = "RESOURCE_EXHAUSTED"


class Unavailable(Error):
    """The services or their storage cannot be reached."""

    code = "UNAVAILABLE"


class Unauthenticated(Error):
    """The token is missing or wrong."""

    code = "UNAUTHENTICATED"


class Timeout(Error, TimeoutError):
    """The wait ended first. The job runs on."""

    code = "DEADLINE_EXCEEDED"


_KINDS: list[type[Error]] = [*Error.__subclasses__(), LimitExceeded]
_BY_CODE = {kind.code: kind for kind in _KINDS}


def from_code(code: str, message: str) -> Error:
    return _BY_CODE.get(code, Error)(message)
