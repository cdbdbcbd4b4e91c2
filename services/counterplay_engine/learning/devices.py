"""Where networks run, and on how many threads."""

import contextlib
import re
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from counterplay_engine.errors import InputError

if TYPE_CHECKING:
    import torch

_SETTING_THREADS = threading.Lock()


def check_device(name: str) -> None:
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9][0-9]?))?", name):
        raise InputError(f"unknown device {name!r}; choose auto, cpu, cuda or cuda:N")


def choose_device(name: str) -> "torch.device":
    import torch

    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    device = torch.device(("cuda" if gpus else "cpu") if name == "auto" else name)
    if device.type == "cuda" and (device.index or 0) >= gpus:
        raise InputError(
            f"device {name!r} was asked for, but PyTorch finds {gpus or 'no'} GPU here; use cpu or auto"
        )
    return device


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """These networks are too small to gain from more, and one thread makes a run the same on any core count.

    It affects the calling thread alone, however runs overlap.
    """
    import torch

    with _SETTING_THREADS:
        threads = torch.get_num_threads()
        if threads > 1:
            # This also sets the count that any other thread takes on its first use of torch. Only a call from
            # elsewhere can put that back without undoing this thread's own.
            torch.set_num_threads(1)
            elsewhere = threading.Thread(target=torch.set_num_threads, args=(threads,))
            elsewhere.start()
            elsewhere.join()
    torch.set_flush_denormal(True)  # unlikely actions' probabilities would otherwise slow every product
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        if threads > 1:
            with _SETTING_THREADS:
                torch.set_num_threads(threads)
