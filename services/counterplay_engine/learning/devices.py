"""Where networks run, and on how many threads."""

import contextlib
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from counterplay_engine.errors import InputError
from counterplay_engine.games.game import Game
from counterplay_engine.games.simulators.encoding import Reads

if TYPE_CHECKING:
    import torch

# On an H100, this much self-play in a native simulator saves a minute or more, which leaves a margin for the
# GPU's start and for the parts of a run that it does not speed up. `python -m benchmarks.gpu` times both sides.
_FEWEST_STEPS = 10_000_000
_SETTING_THREADS = threading.Lock()
_gpus_in_use: set[int] = set()
_worker_number: Callable[[], int] | None = None


class Placement(NamedTuple):
    device: "torch.device"
    reason: str = ""  # why `auto` chose it; empty if there was no GPU to choose, or the device was named


def check_device(name: str) -> None:
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9][0-9]?))?", name):
        raise InputError(f"unknown device {name!r}; choose auto, cpu, cuda or cuda:N")


def spread_by(worker_number: Callable[[], int]) -> None:
    """Where a request names no GPU and there are several, this process takes the one that its number gives."""
    global _worker_number
    _worker_number = worker_number


def _first_line(message: object) -> str:
    return str(message).strip().partition("\n")[0]


def _count_gpus() -> tuple[int, str]:
    """And if there are none, any reason that PyTorch gives. It only warns of a driver that is too old."""
    import torch

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if torch.cuda.is_available():
            return torch.cuda.device_count(), ""
    if caught:
        return 0, _first_line(caught[0].message)
    if torch.version.cuda and torch.cuda.device_count():  # it warns only once, but this count needs no CUDA
        return 0, f"the driver cannot run CUDA {torch.version.cuda}"
    return 0, ""


def _try_gpu(index: int) -> None:
    """PyTorch also lists cards that it has no kernels for, and only running one shows that."""
    import torch

    ones = torch.ones(2, 2, device=torch.device("cuda", index))
    (ones @ ones).sum().item()


def _working_gpu(name: str) -> "torch.device":
    import torch

    (gpus, problem), device = _count_gpus(), torch.device(name)
    if device.index is None and gpus > 1 and _worker_number:
        device = torch.device("cuda", _worker_number() % gpus)
    index = device.index or 0
    if index < gpus:
        _gpus_in_use.add(index)
        try:
            _try_gpu(index)
        except RuntimeError as error:
            problem = _first_line(error)
        else:
            return device
    if not problem:
        raise InputError(f"PyTorch finds {gpus or 'no'} GPU here")
    raise InputError(
        f"PyTorch {torch.__version__} cannot use the GPU ({problem}), and may need a newer driver or another build"
    )


def choose_device(name: str) -> "torch.device":
    """For work other than self-play, `auto` is the CPU."""
    import torch

    if not name.startswith("cuda"):
        return torch.device("cpu")
    try:
        return _working_gpu(name)
    except InputError as error:
        raise InputError(f"device {name!r} was asked for, but {error}; use cpu or auto") from None


def _reason_against_gpu(game: Game, self_play_steps: float) -> str:
    import torch

    if not self_play_steps:
        return "a GPU is known to be faster only at self-play"
    if self_play_steps < _FEWEST_STEPS:
        return f"a GPU pays from {_FEWEST_STEPS:,} steps"
    simulator = game.simulator(torch.device("cpu"))
    if Reads.STATES in simulator.gives:
        return "this game's states are on the CPU"
    if (
        simulator.table is not None
    ):  # there the CPU learns from each information set once, however often it is met
        return "a GPU gains little in a compiled tree"
    return ""


def place_run(name: str, game: Game, self_play_steps: float) -> Placement:
    """The device for a training run that will take about so many steps of self-play."""
    device = choose_device(name)
    if name != "auto":
        return Placement(device)
    gpus, problem = _count_gpus()
    if not (gpus or problem):
        return Placement(device)
    if reason := _reason_against_gpu(game, self_play_steps):
        return Placement(device, reason)
    try:
        return Placement(_working_gpu("cuda"), "long self-play is faster there")
    except InputError as error:
        return Placement(device, str(error))


def release_gpus() -> bool:
    """Give back their spare memory. False after a CUDA error that only a new process can get past."""
    if not _gpus_in_use:
        return True
    import torch

    try:
        for index in _gpus_in_use:
            _try_gpu(index)
        torch.cuda.empty_cache()
    except RuntimeError:
        return False
    return True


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
