"""The SDK's only imports of the services package, which are made for embedded mode and for serving."""

import importlib.util
import os
from pathlib import Path

import platformdirs

from counterplay.transport.protocol import Transport
from counterplay_api.errors import InvalidInput

Settings = dict[str, str | None]


def data_folder(home: str | os.PathLike[str] | None = None) -> Path:
    chosen = home or os.environ.get("COUNTERPLAY_HOME") or platformdirs.user_data_dir("counterplay")
    return Path(chosen).expanduser().absolute()


def _check_installed() -> None:
    if not importlib.util.find_spec("counterplay_services"):
        raise InvalidInput(
            "this is the client alone; give the services' address, or install all of Counterplay"
        )


def embedded(home: Path) -> Transport:
    _check_installed()
    from counterplay_services.embedded import Embedded

    return Embedded(home)


def serve(settings: Settings, host: str, port: int, metrics_port: int | None, workers: int) -> None:
    _check_installed()
    from counterplay_services.config import Config
    from counterplay_services.hosting import stack

    stack.serve(data_folder(), Config.from_environment(**settings), host, port, metrics_port, workers)


def work(settings: Settings, queue: str) -> None:
    _check_installed()
    from counterplay_services.config import Config
    from counterplay_services.hosting import worker

    config = Config.from_environment(**settings)
    config.check_stores()
    worker.work(config, queue)
