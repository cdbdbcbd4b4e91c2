"""Converting between policy vectors and OpenSpiel's policies."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy

from counterplay.games import Game, Infoset
from counterplay.policies.networks import Mixture
from counterplay.sources import Floats
from counterplay_api.errors import InvalidInput

_REMEMBERED_SETS = 100_000
_TINY = 1e-300  # keeps a belief defined after a move that no network makes


def load(game: Game) -> Any:
    if game.kind == "matrix":
        return pyspiel.create_matrix_game(game.payoffs.tolist(), (-game.payoffs).tolist())
    if game.rules is not None:
        return game.rules
    if not game.message.openspiel:
        raise InvalidInput(
            f"{game.name} is not an OpenSpiel game; use policy vectors, laid out by game.infosets"
        )
    return pyspiel.load_game(game.name)


def replay(state: Any, history: Sequence[int]) -> Iterator[dict[int, int]]:
    """Play a history into `state`, yielding each move, as {player: action}, just before it is made.

    Half of a simultaneous move at the end, as a turn-based copy of the game has, is left unplayed.
    """
    at = 0
    while at < len(history):
        if not state.is_simultaneous_node():
            yield {state.current_player(): history[at]}
            state.apply_action(history[at])
            at += 1
        elif at + 1 < len(history):
            yield {player: history[at + player] for player in (0, 1) if state.legal_actions(player)}
            state.apply_actions(list(history[at : at + 2]))
            at += 2
        else:
            return


def _turn_based(copy: Any, state: Any, seat: int) -> Any:
    """The state of a simultaneous game's turn-based copy in which the seat faces this state's choice."""
    twin = copy.new_initial_state()
    for move in replay(state.get_game().new_initial_state(), state.history()):
        for action in move.values():
            twin.apply_action(action)
    if twin.current_player() != seat:  # the other's hidden move comes first
        twin.apply_action(twin.legal_actions()[0])
    return twin


def _probabilities(policy: Any, state: Any, seat: int) -> dict[int, float]:
    if not state.is_simultaneous_node():
        return dict(policy.action_probabilities(state))
    if isinstance(policy, pyspiel.Policy):
        return dict(policy.get_state_policy(state, seat))
    return dict(policy.action_probabilities(state, seat))


def _answers(policy: Any, rules: Any) -> Callable[[Any, int], dict[int, float]]:
    """The policy as a function of a state of these rules and a seat, though it may play their turn-based copy."""
    if rules.get_type().dynamics != pyspiel.GameType.Dynamics.SIMULTANEOUS:
        return functools.partial(_probabilities, policy)
    # A C++ policy does not say which game it plays. OpenSpiel's C++ solvers take only the copy, and a table
    # gives nothing for a state that it lacks, so the copy is tried first.
    if not (isinstance(policy, pyspiel.Policy) or _is_turn_based(getattr(policy, "game", rules))):
        return functools.partial(_probabilities, policy)
    copy = pyspiel.convert_to_turn_based(rules)

    def answer(state: Any, seat: int) -> dict[int, float]:
        return _probabilities(policy, _turn_based(copy, state, seat), seat) or _probabilities(
            policy, state, seat
        )

    return answer


def _is_turn_based(rules: Any) -> bool:
    return bool(rules.get_type().short_name == "turn_based_simultaneous_game")


def _played(policy: Any, rules: Any) -> tuple[Any, Any]:
    """The game that the policy says it plays, and the one that it should: the rules or their turn-based copy."""
    own = getattr(policy, "game", rules)
    return own, pyspiel.convert_to_turn_based(rules) if _is_turn_based(own) and not _is_turn_based(
        rules
    ) else rules


def _ask(
    answer: Callable[[Any, int], dict[int, float]], rules: Any, infoset: Infoset, seat: int
) -> list[float]:
    state = rules.new_initial_state()
    for _ in replay(state, infoset.history):
        pass
    if not (given := answer(state, seat)):
        raise KeyError(infoset.name)
    return [given.get(action, 0.0) for action in infoset.actions]


def to_vector(game: Game, policy: Any, seat: int) -> Floats:
    rules, infosets = load(game), game.infosets[seat]
    own, wanted = _played(policy, rules)
    if game.kind == "tree" and (own.get_type().short_name, own.num_distinct_actions()) != (
        wanted.get_type().short_name,
        wanted.num_distinct_actions(),
    ):
        raise InvalidInput(f"the policy is for {own}, not for {game.name}")
    try:
        if hasattr(policy, "state_lookup") and game.kind == "tree" and wanted is rules:  # a TabularPolicy
            rows = [policy.state_lookup[infoset.name] for infoset in infosets for _ in infoset.actions]
            actions = [action for infoset in infosets for action in infoset.actions]
            return np.asarray(policy.action_probability_array[rows, actions], float)
        answer = _answers(policy, rules)
        return np.array([p for infoset in infosets for p in _ask(answer, rules, infoset, seat)], float)
    except (KeyError, pyspiel.SpielError) as error:
        raise InvalidInput(f"the policy has no answer for a state of {game.name}: {error}") from None


def asker(game: Game, policy: Any) -> Callable[[Any, int], dict[int, float]]:
    """The policy as a function of a state of this very game, and a seat."""
    rules = load(game)
    own, wanted = _played(policy, rules)
    if (
        own.get_type().short_name != wanted.get_type().short_name
        or own.get_parameters() != wanted.get_parameters()
    ):
        raise InvalidInput(f"the policy is for {own}, not for {game.name}")
    return _answers(policy, rules)


class TablePolicy(Policy):  # type: ignore[misc]
    """Policy vectors as an OpenSpiel policy."""

    def __init__(self, game: Game, vectors: dict[int, Floats]) -> None:
        super().__init__(load(game), list(vectors))
        self.source, self.vectors = game, vectors

    def _find(self, state: Any, seat: int) -> Infoset:
        raise NotImplementedError

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        seat = state.current_player() if player_id is None else player_id
        if seat not in self.vectors:
            raise InvalidInput(
                f"this policy plays for the OpenSpiel players {list(self.vectors)}, not {seat}"
            )
        infoset = self._find(state, seat)
        probabilities = self.vectors[seat][infoset.start : infoset.start + len(infoset.actions)]
        return dict(zip(infoset.actions, probabilities.tolist(), strict=True))


class NativePolicy(TablePolicy):
    """Asks the services where each information set lies, as it meets them."""

    def __init__(self, game: Game, vectors: dict[int, Floats]) -> None:
        super().__init__(game, vectors)
        self._infoset = functools.lru_cache(_REMEMBERED_SETS)(game.infoset)

    def _find(self, state: Any, seat: int) -> Infoset:
        return self._infoset(seat, state.information_state_string(seat))


class VectorPolicy(TablePolicy):
    """In a game whose sets are listed. It also plays the turn-based copy of a simultaneous game."""

    def __init__(self, game: Game, vectors: dict[int, Floats]) -> None:
        super().__init__(game, vectors)
        self._matrix, self._infosets = game.kind == "matrix", game.infosets
        self._by_path = [{(i.parent, i.name): i for i in seat} for seat in game.infosets]
        counts = [Counter(infoset.name for infoset in seat) for seat in game.infosets]
        self._by_name = [{i.name: i for i in game.infosets[s] if counts[s][i.name] == 1} for s in (0, 1)]
        self._named = self.game.get_type().provides_information_state_string

    def _name(self, state: Any, seat: int) -> str:
        return str(state.information_state_string(seat) if self._named else state.history_str())

    def _find(self, state: Any, seat: int) -> Infoset:
        if self._matrix:
            return self._infosets[seat][0]
        if self._named and (infoset := self._by_name[seat].get(self._name(state, seat))):
            return infoset
        # The name alone does not settle it, so follow the player's own moves from the start.
        parent, copy = -1, self.game.new_initial_state()
        for move in replay(copy, state.history()):
            if seat in move:
                infoset = self._by_path[seat][parent, self._name(copy, seat)]
                parent = infoset.start + infoset.actions.index(move[seat])
        return self._by_path[seat][parent, self._name(copy, seat)]


class MixturePolicy(Policy):  # type: ignore[misc]
    """Weights each network by how likely it was to make the player's moves so far."""

    def __init__(self, game: Game, mixture: Mixture) -> None:
        super().__init__(load(game), list(mixture.weights))
        self.mixture = mixture

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        seat = state.current_player() if player_id is None else player_id
        weights, networks = self.mixture.weights[seat], self.mixture.networks
        drawn = [networks[member] for member in np.flatnonzero(weights).tolist()]
        belief, copy = weights[weights != 0], self.game.new_initial_state()
        for move in replay(copy, state.history()):
            if seat in move:
                belief = belief * [net.action_probabilities(copy, seat)[move[seat]] + _TINY for net in drawn]
                belief /= belief.sum()
        answers = [network.action_probabilities(state, seat) for network in drawn]
        mixed = belief @ [list(answer.values()) for answer in answers] / belief.sum()
        return dict(zip(answers[0], mixed.tolist(), strict=True))
