"""The SDK's one door to the services package, opened only for embedded mode and for serving."""

import os
from pathlib import Path

import platformdirs

from counterplay.transport import Transport

Settings = dict[str, str | None]


def data_folder(home: str | os.PathLike[str] | None = None) -> Path:
    chosen = home or os.environ.get("COUNTERPLAY_HOME") or platformdirs.user_data_dir("counterplay")
    return Path(chosen).expanduser().absolute()


def embedded(home: Path) -> Transport:
    from counterplay_services.embedded import Embedded

    return Embedded(home)


def serve(settings: Settings, host: str, port: int, metrics_port: int | None, workers: int) -> None:
    from counterplay_services.hosting import config, stack

    stack.serve(data_folder(), config.Config.from_environment(**settings), host, port, metrics_port, workers)


def work(settings: Settings, queue: str) -> None:
    from counterplay_services.hosting.config import Config
    from counterplay_services.jobs import worker

    config = Config.from_environment(**settings)
    config.check_stores()
    worker.work(config, queue)
