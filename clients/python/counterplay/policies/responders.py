"""The policy with which a judge won its figure."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from counterplay.policies.networks import Network, unpack
from counterplay.sources import Floats
from counterplay_api.errors import InvalidInput
from counterplay_api.v1 import results_pb2


def _outputs(network: Network, inputs: Floats, seat: int) -> Floats:
    weights, outputs = network.weights, inputs
    for layer in range(1, len(weights) // 2 + 1):
        outputs = inputs @ weights[f"w{layer}"][seat] + weights[f"b{layer}"][seat, 0]
        inputs = np.maximum(outputs, 0)
    return outputs


@dataclass(frozen=True, eq=False)
class Responder:
    """It plays either seat as an OpenSpiel policy does, from that seat's own observations alone."""

    # Both read the features, and then perhaps a trace of the seat's earlier decisions.
    values: Network = field(repr=False)  # of its actions
    predictor: Network | None = field(repr=False)  # of the opponent's action, where both move at once
    trace_rate: float = field(repr=False)

    @classmethod
    def of(cls, message: results_pb2.Responder) -> "Responder":
        (values,), predictors = unpack(message.values), unpack(message.predictor)
        return cls(values, predictors[0] if predictors else None, message.trace_rate)

    def _features(self, state: Any, seat: int) -> Floats:
        if not self.values.tensors:
            raise InvalidInput("this game has no OpenSpiel tensors, so its responder cannot be shown a state")
        joined: Floats = np.concatenate([getattr(state, name)(seat) for name in self.values.tensors])
        return joined if self.values.projection is None else joined @ self.values.projection[seat]

    def _inputs(self, state: Any, seat: int) -> Floats:
        from counterplay.policies.openspiel import replay

        features = self._features(state, seat)
        trace = np.zeros(self.values.weights["w1"].shape[1] - features.size)
        if trace.size:
            earlier, actions = state.get_game().new_initial_state(), np.arange(trace.size - features.size)
            for move in replay(earlier, state.history()):
                if seat in move:
                    decision = np.concatenate([self._features(earlier, seat), actions == move[seat]])
                    trace += self.trace_rate * (decision - trace)
        return np.concatenate([features, trace])

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        seat = state.current_player() if player_id is None else player_id
        inputs, legal = self._inputs(state, seat), state.legal_actions(seat)
        values = _outputs(self.values, inputs, seat)
        if self.predictor:
            logits = _outputs(self.predictor, inputs, seat)
            values = np.exp(logits - logits.max()) @ values.reshape(logits.size, -1)
        best = legal[int(values[legal].argmax())]
        return {action: float(action == best) for action in legal}
