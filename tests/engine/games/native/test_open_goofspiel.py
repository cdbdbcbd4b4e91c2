import functools

import numpy as np
import pyspiel
import pytest
import torch

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games.native.goofspiel import GoofspielSimulator
from counterplay_engine.games.native.open_goofspiel.response import best_response, mixture_bounds
from counterplay_engine.games.native.open_goofspiel.rules import Rules, policy_rows
from counterplay_engine.games.units import Units

ROUNDING = 1e-5  # of single precision, in the networks and in the values


def goofspiel(cards, order="random", returns="win_loss", turns=-1):
    options = f"num_cards={cards},points_order={order},returns_type={returns},num_turns={turns}"
    return pyspiel.load_game(f"goofspiel({options})")


def uniform(features, legal, seat):
    return legal / legal.sum(1, keepdim=True)


class Network:
    """Random, and different in each seat."""

    def __init__(self, game, seed, sharpness=1.0):
        cards, generator = game.num_distinct_actions(), torch.Generator().manual_seed(seed)
        self.first = torch.randn(2, 4 * cards + 2, 16, generator=generator) / 2
        self.second = torch.randn(2, 16, cards, generator=generator) * sharpness
        self.asked = 0

    def __call__(self, features, legal, seat):
        self.asked += len(features)
        logits = (features @ self.first[seat]).tanh() @ self.second[seat]
        return logits.masked_fill(~legal, -torch.inf).softmax(1)


class Tree:
    """Every history of an OpenSpiel game, with the features that the simulator's encoding reads there."""

    def __init__(self, game):
        self.game, self.decisions = game, []
        self.root = self._expand(game.new_initial_state())
        encoding = GoofspielSimulator(game, Units(0.0, 1.0), torch.device("cpu")).encoding
        self.features = [np.array([encoding.read(s, seat) for s in self.decisions]) for seat in (0, 1)]
        self.legal = [np.array([s.legal_actions_mask(seat) for s in self.decisions], bool) for seat in (0, 1)]

    def _expand(self, state):
        if state.is_terminal():
            return "end", state.returns()
        if state.is_chance_node():
            return "deal", [
                (chance, self._expand(state.child(card))) for card, chance in state.chance_outcomes()
            ]
        number, children = len(self.decisions), {}
        self.decisions.append(state)
        for bids in ((a, b) for a in state.legal_actions(0) for b in state.legal_actions(1)):
            child = state.clone()
            child.apply_actions(list(bids))
            children[bids] = self._expand(child)
        return "bid", (number, children)

    def table(self, policy, seat):
        table = policy(torch.from_numpy(self.features[seat]), torch.from_numpy(self.legal[seat]), seat)
        return table.double().numpy()

    def openspiel_response(self, policy, seat):
        """OpenSpiel responds only in turn-based games, whose information states wrap the original ones."""
        turn_based, table = pyspiel.convert_to_turn_based(self.game), {}
        for state, row in zip(self.decisions, self.table(policy, seat), strict=True):
            wrapped = turn_based.new_initial_state()
            for action in state.history() + state.legal_actions(0)[:seat]:
                wrapped.apply_action(action)
            table[wrapped.information_state_string()] = [
                (a, row[a] / row.sum()) for a in state.legal_actions(seat)
            ]
        response = pyspiel.TabularBestResponse(turn_based, 1 - seat, table)
        return response.value_from_state(turn_based.new_initial_state())

    def value(self, members, weights, seat, responder=None):
        """By brute force: what `responder` wins against the mixture, or else one that recalls every bid."""
        tables = np.stack([self.table(member, seat) for member in members], axis=2)
        played = self.table(responder, 1 - seat) if responder else None

        def walk(node, reach):
            kind, content = node
            if kind == "end":
                return reach.sum() * content[1 - seat]
            if kind == "deal":
                return sum(chance * walk(child, reach) for chance, child in content)
            (number, children), values = content, {}
            for bids, child in children.items():
                own, after = bids[1 - seat], reach * tables[number, bids[seat]]
                values[own] = values.get(own, 0.0) + walk(child, after)
            if responder:
                return sum(played[number, own] * value for own, value in values.items())
            return max(values.values())

        return walk(self.root, np.array(weights))


@functools.cache
def tree_of(*options):
    return Tree(goofspiel(*options))


GAMES = [
    (2, "random", "win_loss"),
    (3, "random", "point_difference"),
    (4, "random", "win_loss"),
    (4, "random", "point_difference", 2),
    (4, "ascending", "point_difference"),
    (4, "descending", "point_difference"),
    (4, "descending", "win_loss", 2),
    (4, "random", "win_loss", 1),
    (5, "ascending", "win_loss", 3),
    (5, "descending", "win_loss"),
]


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("options", GAMES, ids=str)
def test_the_response_wins_what_openspiels_does(options, seat):
    tree = tree_of(*options)
    rules, policy = Rules.of(tree.game), Network(tree.game, seed=0)
    value, error, responder = best_response(rules, policy, seat, Clock(), tolerance=0.0)
    assert error == 0.0
    assert value == pytest.approx(tree.openspiel_response(policy, seat), abs=ROUNDING)
    assert value == pytest.approx(tree.value([policy], [1.0], seat, responder), abs=ROUNDING)


@pytest.mark.parametrize(
    ("cards", "order", "exploitability"),
    [(1, "random", 0.0), (6, "random", 0.829522), (7, "random", 0.837856), (10, "descending", 0.894769)],
)
def test_uniform_play_has_its_known_exploitability(cards, order, exploitability):
    response = best_response(Rules.of(goofspiel(cards, order)), uniform, 0, Clock())
    assert response.value == pytest.approx(exploitability, abs=1e-6)


@pytest.mark.parametrize(("seat", "tolerance"), [(0, 1e-6), (1, 0.5)])
@pytest.mark.parametrize("options", [GAMES[1], GAMES[2], GAMES[4], GAMES[-1]], ids=str)
def test_the_bounds_bracket_the_response_to_a_mixture(options, seat, tolerance):
    tree, weights = tree_of(*options), [0.2, 0.5, 0.3]
    rules, members = Rules.of(tree.game), [Network(tree.game, seed) for seed in range(3)]
    lower, upper, responder = mixture_bounds(rules, members, weights, seat, Clock(), tolerance)
    won, best = tree.value(members, weights, seat, responder), tree.value(members, weights, seat)
    told = np.dot(weights, [tree.value([member], [1.0], seat) for member in members])
    assert lower - ROUNDING <= won <= lower + 2 * tolerance + ROUNDING
    assert lower - ROUNDING <= best <= upper + ROUNDING
    assert told - ROUNDING <= upper <= told + tolerance + ROUNDING
    rival = best_response(rules, members[1], seat, Clock(), tolerance).responder
    assert lower >= tree.value(members, weights, seat, rival) - 2 * tolerance - ROUNDING


def test_members_that_are_never_drawn_cost_nothing():
    game = goofspiel(4)
    rules, drawn, unused = Rules.of(game), Network(game, 0), Network(game, 1)
    lower, upper, _ = mixture_bounds(rules, [unused, drawn], [0.0, 1.0], 1, Clock())
    assert unused.asked == 0
    assert [lower, upper] == pytest.approx(
        [tree_of(*GAMES[2]).openspiel_response(drawn, 1)] * 2, abs=ROUNDING
    )


@pytest.mark.parametrize("turns", [7, 8])  # OpenSpiel's own game never ends if it stops one turn short
def test_the_responder_wins_its_value_in_the_simulator(turns):
    game = goofspiel(8, "descending", "point_difference", turns)
    network = Network(game, 0)

    def greedy(features, legal, seat):
        whole_numbers = (features * 8).round().double()  # so that rounding cannot change the likeliest card
        scores = (whole_numbers @ network.first[seat, :, :8].double()).masked_fill(~legal, -torch.inf)
        return torch.eye(8)[scores.argmax(1)]

    value, error, responder = best_response(Rules.of(game), greedy, 1, Clock())
    simulator = GoofspielSimulator(game, Units(0.0, 1.0), torch.device("cpu"))
    episodes = simulator.start(torch.zeros(1, dtype=torch.long), torch.Generator())
    while decisions := episodes.turns():
        seen = [(features, mask == 0) for _, _, features, mask, *_ in decisions]
        episodes.step([responder(*seen[0], 0).argmax(1), greedy(*seen[1], 1).argmax(1)])
    assert error == 0.0
    assert episodes.rewards().item() == value > 0


@pytest.mark.parametrize("returns", ["win_loss", "point_difference"])
@pytest.mark.parametrize("tolerance", [1e-3, 1.0])
def test_skipping_unlikely_states_costs_no_more_than_the_stated_error(returns, tolerance):
    game = goofspiel(8, "descending", returns)
    rules, full, brief = Rules.of(game), Network(game, 0, sharpness=4.0), Network(game, 0, sharpness=4.0)
    exact = best_response(rules, full, 0, Clock(), tolerance=0.0)
    value, error, _ = best_response(rules, brief, 0, Clock(), tolerance)
    assert brief.asked < full.asked <= policy_rows(rules)
    assert 0 < error <= tolerance
    assert value - ROUNDING <= exact.value <= value + error + ROUNDING


def test_a_listener_hears_of_progress_and_can_stop_the_work():
    game, heard = goofspiel(5), []
    rules, members = Rules.of(game), [Network(game, 0), Network(game, 1)]
    mixture_bounds(rules, members, [0.5, 0.5], 0, Clock(listener=lambda done, note: heard.append(done)))
    assert heard == sorted(heard)
    assert 0.9 < heard[-1] <= 1.0

    def stop(done, note):
        if done > 0:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        best_response(rules, uniform, 0, Clock(listener=stop))


@pytest.mark.parametrize(
    ("name", "error", "reason"),
    [
        ("goofspiel(num_cards=9)", LimitError, "at most 8 cards in random order"),
        ("goofspiel(num_cards=14,points_order=descending)", LimitError, "at most 13 cards"),
        ("goofspiel(num_cards=4,imp_info=True)", InputError, "hides the bids"),
        ("goofspiel(num_cards=4,returns_type=total_points)", InputError, "zero-sum"),
        ("goofspiel(num_cards=4,players=3)", InputError, "two-player"),
        ("kuhn_poker", InputError, "not Goofspiel"),
    ],
)
def test_other_games_are_refused_with_the_reason(name, error, reason):
    with pytest.raises(error, match=reason):
        Rules.of(pyspiel.load_game(name))


@pytest.mark.parametrize(
    ("policy", "complaint"),
    [
        (lambda features, legal, seat: legal[:, :2], "of shape"),
        (lambda features, legal, seat: legal, "give a distribution"),
        (lambda features, legal, seat: torch.full(legal.shape, torch.nan), "give a distribution"),
        (lambda features, legal, seat: torch.full(legal.shape, 1 / 4), "cards in its hand"),
    ],
)
def test_answers_that_are_not_distributions_are_refused(policy, complaint):
    with pytest.raises(InputError, match=complaint):
        best_response(Rules.of(goofspiel(4)), policy, 0, Clock())


@pytest.mark.parametrize("weights", [[1.0], [1.5, -0.5], [0.0, 0.0], [np.nan, 1.0], [np.inf, 1.0]])
def test_weights_that_are_not_chances_are_refused(weights):
    with pytest.raises(InputError, match="one finite weight"):
        mixture_bounds(Rules.of(goofspiel(3)), [uniform, uniform], weights, 0, Clock())


def test_a_mixture_that_would_not_fit_in_memory_is_refused():
    rules = Rules.of(goofspiel(13, "descending", "point_difference"))
    with pytest.raises(LimitError, match="4 GiB"):
        mixture_bounds(rules, [uniform, uniform], [0.5, 0.5], 0, Clock())
