"""Replaying a learner's work as CUDA graphs.

A batch is about a thousand small kernels. Python takes several times longer to launch one than a GPU to run it.
"""

import functools
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar, cast

import torch
from torch import Tensor

from counterplay_engine.games.simulators.base import Simulator

T = TypeVar("T")
Scalar = float | Tensor  # a number that changes between replays must be a tensor, or the graph would keep it

_MOST_GRAPHS = 24  # each holds the memory of its work; a learner uses about half this many at a time
_CAPTURING = threading.Lock()  # PyTorch allows a process one capture at a time


@functools.cache
def _side_stream(device: torch.device, thread: int) -> torch.cuda.Stream:
    """The default stream cannot be captured. These are reused, as cuBLAS keeps a workspace for each."""
    return torch.cuda.Stream(device)


class _Graph:
    """One function, on inputs that keep their place in memory."""

    def __init__(self, inputs: Sequence[Scalar], device: torch.device, generator: torch.Generator) -> None:
        self._device, self._generator = device, generator
        shapes = [(x.shape, x.dtype) if isinstance(x, Tensor) else ((), torch.float32) for x in inputs]
        self._inputs = [torch.empty(shape, dtype=dtype, device=device) for shape, dtype in shapes]
        self._has_run = False
        self._graph: torch.cuda.CUDAGraph | None = None
        self._output: Any = None

    def _capture(self, function: Callable[..., Any]) -> None:
        graph = torch.cuda.CUDAGraph()
        graph.register_generator_state(self._generator)
        graph.capture_begin(capture_error_mode="thread_local")  # other jobs' threads may be using the GPU
        try:
            self._output = function(*self._inputs)
        finally:
            graph.capture_end()
        self._graph = graph

    def _prepare(self, function: Callable[..., Any]) -> None:
        """The first call is an ordinary one, in which libraries set themselves up. The second is captured."""
        main, side = (
            torch.cuda.current_stream(self._device),
            _side_stream(self._device, threading.get_ident()),
        )
        side.wait_stream(main)
        with _CAPTURING, torch.cuda.device(self._device), torch.cuda.stream(side):
            if self._has_run:
                self._capture(function)
            else:
                self._output, self._has_run = function(*self._inputs), True
        main.wait_stream(side)

    def run(self, function: Callable[..., Any], inputs: Sequence[Scalar]) -> Any:
        for place, given in zip(self._inputs, inputs, strict=True):
            if isinstance(given, Tensor):
                place.copy_(given)
            else:
                place.fill_(given)
        if self._device.type != "cuda":
            return function(*self._inputs)
        if self._graph is None:
            self._prepare(function)
        if self._graph is not None:
            self._graph.replay()
        return self._output


class Graphs:
    """A graph for each function and shape of inputs. Where shapes vary, as on a CPU, it just makes the call."""

    def __init__(self, simulator: Simulator, generator: torch.Generator) -> None:
        """The functions may draw from this generator alone."""
        self._simulator, self._generator = simulator, generator
        self._graphs: OrderedDict[Hashable, _Graph] = OrderedDict()

    def run(self, function: Callable[..., T], *inputs: Scalar, settings: Hashable = None) -> T:
        """`function(*inputs)`, whose result is good until the next call.

        A replay runs no Python. So the function must read nothing back from the device, change state only in
        place, and depend on no Python value that changes, other than `settings`.
        """
        if self._simulator.compacts:
            return function(*inputs)
        key = function.__qualname__, settings, *(x.shape if isinstance(x, Tensor) else () for x in inputs)
        if key not in self._graphs:
            self._graphs[key] = _Graph(inputs, self._simulator.device, self._generator)
        self._graphs.move_to_end(key)
        if len(self._graphs) > _MOST_GRAPHS:
            self._graphs.popitem(last=False)
        return cast(T, self._graphs[key].run(function, inputs))
