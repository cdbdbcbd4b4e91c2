"""Games whose whole tree is compiled."""

import functools
import json
import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from counterplay_engine.clock import Clock
from counterplay_engine.games.game import Game, View
from counterplay_engine.games.nodes import Nodes
from counterplay_engine.games.sequence_form.form import SEATS, SequenceForm
from counterplay_engine.games.sequence_form.infosets import Infoset
from counterplay_engine.games.sequence_form.payoffs import SparsePayoffs
from counterplay_engine.games.sequence_form.rows import Rows
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.games.simulators.encoding import Encoding, tensor_sizes
from counterplay_engine.games.tabulation import Probabilities, Tabulation
from counterplay_engine.games.units import Units
from counterplay_engine.named_arrays import Arrays, nest, pack_json, unnest, unpack_json

if TYPE_CHECKING:
    import torch

    from counterplay_engine.games.simulators.base import Simulator
    from counterplay_engine.games.simulators.infosets import InfosetTable


@dataclass(frozen=True, eq=False)
class TreeGame(Game):
    sequence_form: SequenceForm
    nodes: Nodes
    payoff_units: Units
    name: str
    openspiel: bool
    packed_infosets: bytes  # compressed, as they outweigh the sequence form and few calls need them

    kind = "tree"
    has_infoset_table = True
    views = frozenset({View.SEQUENCE_FORM, View.SIMULATOR, View.BRANCHING})

    @property
    def units(self) -> Units:
        return self.payoff_units

    @property
    def form(self) -> SequenceForm:
        return self.sequence_form

    def infosets(self) -> list[list[Infoset]]:
        seats = json.loads(zlib.decompress(self.packed_infosets))
        return [[Infoset(*fields) for fields in seat] for seat in seats]

    def native_simulator(self, device: "torch.device") -> "Simulator | None":
        from counterplay_engine.games import native  # its kernels are slow to load, and few calls need them

        rules = self.rules()
        make = native.SIMULATORS.get(rules.get_type().short_name) if rules else None
        return make(rules, self.units, device) if make else None

    def new_simulator(self, device: "torch.device") -> "Simulator":
        return self.native_simulator(device) or self.new_keyed_simulator(device)

    def new_keyed_simulator(self, device: "torch.device") -> "Simulator":
        from counterplay_engine.games.simulators.tree import TreeSimulator

        return TreeSimulator(self.nodes, self.form, _infoset_table(self, device), self.units)

    def tabulate(
        self, probabilities: Probabilities, device: "torch.device", clock: Clock | None = None
    ) -> Tabulation:
        return _infoset_table(self, device).tabulate(probabilities)

    def to_arrays(self) -> Arrays:
        about = {
            "name": self.name,
            "units": [self.units.centre, self.units.scale],
            "openspiel": self.openspiel,
        }
        arrays: Arrays = {
            "about": pack_json(about),
            "infosets": np.frombuffer(self.packed_infosets, np.uint8),
        }
        arrays |= nest("nodes", self.nodes._asdict())
        for seat in SEATS:
            arrays |= nest(f"treeplex{seat}", self.form.treeplexes[seat]._asdict())
            arrays |= nest(f"payoffs{seat}", self.form.explicit_rows()[seat]._asdict())
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "TreeGame":
        about = unpack_json(arrays["about"])
        form = SequenceForm(
            (Treeplex(**unnest("treeplex0", arrays)), Treeplex(**unnest("treeplex1", arrays))),
            SparsePayoffs(Rows(**unnest("payoffs0", arrays)), Rows(**unnest("payoffs1", arrays))),
        )
        nodes, infosets = Nodes(**unnest("nodes", arrays)), arrays["infosets"].tobytes()
        return cls(form, nodes, Units(*about["units"]), about["name"], about["openspiel"], infosets)


# A table can take gigabytes, so only the last game's is kept.
@functools.lru_cache(maxsize=1)
def _infoset_table(game: TreeGame, device: "torch.device") -> "InfosetTable":
    from counterplay_engine.games.simulators.infosets import CODE_SIZE, InfosetTable

    rules = game.rules()
    if simulator := game.native_simulator(device):
        encoding = simulator.encoding
    else:
        encoding = Encoding.plain(rules) if rules and tensor_sizes(rules) else Encoding(CODE_SIZE)
    return InfosetTable(game.form, game.infosets(), rules, encoding, device)
