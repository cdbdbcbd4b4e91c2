"""The command line, which mirrors the SDK."""

import os
import sys
from collections.abc import Sequence

from counterplay.cli.parser import build_parser
from counterplay_api.errors import Error, InvalidInput, NotFound, WrongState


def main(argv: Sequence[str] | None = None) -> None:
    arguments = build_parser().parse_args(argv)
    # Only now, so that --help need not wait for them.
    from counterplay.cli import commands
    from counterplay.presentation.output import printable

    try:
        getattr(commands, arguments.command)(arguments)
    except Error as error:
        print(f"counterplay: {printable(error)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InvalidInput | NotFound | WrongState) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
