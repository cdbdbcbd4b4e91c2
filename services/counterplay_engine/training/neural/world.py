"""A game as neural training meets it: a device, a simulator and, where the tree fits, its information sets."""

import contextlib
from collections.abc import Iterator
from functools import cached_property, lru_cache

import torch

from counterplay_engine.errors import InputError
from counterplay_engine.games import openspiel_rules
from counterplay_engine.games.large import LargeGame
from counterplay_engine.games.tree import TreeGame
from counterplay_engine.training.neural.simulators.base import Simulator
from counterplay_engine.training.neural.simulators.encoding import Encoding
from counterplay_engine.training.neural.simulators.goofspiel import GoofspielSimulator
from counterplay_engine.training.neural.simulators.infosets import CODE_SIZE, InfosetTable
from counterplay_engine.training.neural.simulators.states import StateSimulator
from counterplay_engine.training.neural.simulators.tree import TreeSimulator


def choose_device(name: str) -> torch.device:
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    device = torch.device(("cuda" if gpus else "cpu") if name == "auto" else name)
    if device.type == "cuda" and (device.index or 0) >= gpus:
        raise InputError(
            f"device {name!r} was asked for, but PyTorch finds {gpus or 'no'} GPU here; use cpu or auto"
        )
    return device


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """These networks are too small to gain from more, and one thread makes a run the same on any core count."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # unlikely actions' probabilities would otherwise slow every product
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


def _simulator(game: TreeGame | LargeGame, device: torch.device) -> Simulator:
    rules = openspiel_rules.load(game.name) if isinstance(game, LargeGame) or game.openspiel else None
    if rules and rules.get_type().short_name == "goofspiel":
        return GoofspielSimulator(rules, device)
    if isinstance(game, LargeGame):
        return StateSimulator(rules, game.units, Encoding.plain(rules), device)
    encoding = Encoding(CODE_SIZE)
    if rules:
        with contextlib.suppress(InputError):
            encoding = Encoding.plain(rules)
    return TreeSimulator(game, encoding, device)


class World:
    def __init__(self, game: TreeGame | LargeGame, device: torch.device) -> None:
        self.game, self.simulator = game, _simulator(game, device)

    @cached_property
    def table(self) -> InfosetTable:
        if isinstance(self.simulator, TreeSimulator):
            return self.simulator.table
        assert isinstance(self.game, TreeGame)
        return InfosetTable(self.game, self.simulator.encoding, self.simulator.device)


# Tabulating a large tree's tensors takes a while, and runs on one game tend to come together.
world_of = lru_cache(maxsize=1)(World)
