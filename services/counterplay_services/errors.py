"""The one place where the engine's errors become the API's."""

import contextlib
from collections.abc import Iterator

from counterplay_api import errors
from counterplay_engine.errors import InputError, LimitError, SolverError


@contextlib.contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except LimitError as error:
        raise errors.LimitExceeded(str(error)) from None
    except InputError as error:
        raise errors.InvalidInput(str(error)) from None
    except SolverError as error:
        raise errors.ComputationFailed(str(error)) from error
    except errors.Error:
        raise
    except OSError as error:
        raise errors.Unavailable(f"storage failed: {error}") from error
