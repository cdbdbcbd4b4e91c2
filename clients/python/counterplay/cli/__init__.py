"""The command line, which mirrors the SDK."""

import os
import sys
from collections.abc import Sequence

from counterplay.cli.parser import build_parser
from counterplay_api.errors import Error, InvalidInput, NotFound, WrongState

_FAILED, _BAD_INPUT = 1, 2
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE


def main(argv: Sequence[str] | None = None) -> None:
    arguments = build_parser().parse_args(argv)
    # Only now, so that --help need not wait for them.
    from counterplay.cli import commands
    from counterplay.presentation.output import printable

    handlers = {
        "solve": commands.solve,
        "exploitability": commands.exploitability,
        "portfolio": commands.portfolio,
        "evaluate": commands.evaluate,
        "train": commands.train,
        "study": commands.study,
        "jobs": commands.jobs,
        "report": commands.report,
        "games": commands.games,
        "serve": commands.serve,
        "worker": commands.worker,
    }
    try:
        handlers[arguments.command](arguments)
    except Error as error:
        print(f"counterplay: {printable(error)}", file=sys.stderr)
        sys.exit(_BAD_INPUT if isinstance(error, InvalidInput | NotFound | WrongState) else _FAILED)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_PIPE_CLOSED)
