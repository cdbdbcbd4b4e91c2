import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError
from counterplay_engine.evaluation.exploitability import Method, measure
from counterplay_engine.evaluation.judges import Judge
from counterplay_engine.learning.imitation import as_network
from counterplay_engine.policies.mlp import stacked
from counterplay_engine.policies.network import StoredNetworks
from tests.engine.policy_helpers import CPU, load, numpy_policy, openspiel_exploitability, random_mlp
from tests.seeds import any_seed

INFORMATION, OBSERVATION = "information_state_tensor", "observation_tensor"
GOOFSPIEL = "goofspiel(num_cards=3)"


@given(st.lists(st.lists(st.integers(1, 6), max_size=3), min_size=1, max_size=4), st.integers(0, 99))
def test_stacking_and_trimming_change_no_networks_function(hidden, seed):
    networks = [random_mlp([5, *widths, 3], seed + index) for index, widths in enumerate(hidden)]
    features, stack = torch.randn(7, 5, generator=torch.Generator().manual_seed(seed)), stacked(networks)
    for index, network in enumerate(networks):
        modules = []
        for weight, bias in network.layers:
            linear = torch.nn.Linear(*weight.shape)
            linear.load_state_dict({"weight": weight.T, "bias": bias[0]})
            modules += [linear, torch.nn.ReLU()]
        wanted = torch.nn.Sequential(*modules[:-1])(features)
        unstacked = stack.map(lambda tensor: tensor[index]).trimmed()  # noqa: B023
        for found in (
            network(features),
            stack(features.expand(len(networks), -1, -1))[index],
            unstacked(features),
        ):
            torch.testing.assert_close(found, wanted, atol=1e-4, rtol=1e-4)


def stored_member(name, tensors, projected, hidden=(8, 8)):
    """A random member, and the same as a function for OpenSpiel."""
    rules, rng = load(name).rules(), np.random.default_rng(0)
    length = sum(getattr(rules, f"{tensor}_size")() for tensor in tensors)
    projection = rng.normal(size=(2, length, projected)).astype(np.float32) / 2 if projected else None
    sizes = [projected or length, *hidden, rules.num_distinct_actions()]
    stack = stacked([random_mlp(sizes, seat, 0.7) for seat in (0, 1)])
    parameters = {key: tensor[None].numpy() for key, tensor in stack.named().items()}

    def observe(state, seat):
        joined = np.concatenate([getattr(state, tensor)(seat) for tensor in tensors])
        return joined @ projection[seat] if projected else joined

    return StoredNetworks("mlp", parameters, tensors, projection), numpy_policy(parameters, observe)


ENCODINGS = [
    ("kuhn_poker", (INFORMATION,), 0),
    ("kuhn_poker", (INFORMATION,), 11),  # as many features as the game's own, so the shapes alone fit
    ("kuhn_poker", (OBSERVATION,), 11),
    ("kuhn_poker", (OBSERVATION, INFORMATION), 0),
    (GOOFSPIEL, (INFORMATION, OBSERVATION), 14),
    (GOOFSPIEL, (INFORMATION,), 0),
]


@pytest.mark.parametrize(("name", "tensors", "projected"), ENCODINGS)
@pytest.mark.parametrize("hidden", [(), (8, 8), (6, 9, 5)])
def test_a_networks_own_tensors_and_projection_give_openspiels_figure(name, tensors, projected, hidden):
    game, (stored, function) = load(name), stored_member(name, tensors, projected, hidden)
    found = measure(game, stored.policies(game, CPU), Clock())
    assert found.value * game.units.scale == pytest.approx(openspiel_exploitability(name, function), abs=1e-5)


@pytest.mark.parametrize(("name", "tensors", "projected"), [ENCODINGS[1], ENCODINGS[2], ENCODINGS[4]])
@any_seed
def test_a_judge_plays_against_a_networks_own_encoding(name, tensors, projected, seed):
    game, (stored, function) = load(name), stored_member(name, tensors, projected)
    method = Method(judge=Judge("custom", 40_000), seed=seed)
    found = measure(game, stored.policies(game, CPU), Clock(), method=method)
    wanted = openspiel_exploitability(name, function) / game.units.scale
    assert wanted - 0.06 - 4 * found.stderr < found.value < wanted + 4 * found.stderr


def test_training_takes_a_projection_of_its_own_features_and_refuses_others():
    game = load("kuhn_poker")
    stored, function = stored_member(*ENCODINGS[1])
    network = as_network(stored.policies(game, CPU)[0], game, CPU)
    wanted = openspiel_exploitability("kuhn_poker", function)
    assert measure(game, [network], Clock()).value * game.units.scale == pytest.approx(wanted, abs=1e-5)
    with pytest.raises(InputError, match="other tensors or another projection"):
        as_network(stored_member(*ENCODINGS[2])[0].policies(game, CPU)[0], game, CPU)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"architecture": "transformer"}, "unknown architecture"),
        ({"tensors": ("history",)}, "offers"),
        ({"tensors": (OBSERVATION,)}, "hold 7 numbers"),
        ({"projection": np.ones((2, 3, 11))}, "projection has shape"),
        ({"projection": np.full((2, 11, 11), np.nan)}, "must be finite"),
        ({"w1": np.ones((1, 2, 10, 8))}, "has 11 features"),
        ({"w2": np.ones((1, 2, 7, 8))}, "w2 has shape"),
        ({"b3": np.full((1, 2, 1, 2), np.inf)}, "infinite"),
        ({"b1": np.ones((1, 3, 1, 8))}, "first dimension of 2"),
        ({"w9": np.ones((1, 2, 1, 1))}, "keys w1, b1"),
    ],
)
def test_a_network_that_does_not_fit_is_refused(change, cause):
    stored, _ = stored_member(*ENCODINGS[0])
    if change.keys() <= set(stored._fields):
        stored = stored._replace(**change)
    else:
        stored = stored._replace(parameters=stored.parameters | change)
    with pytest.raises(InputError, match=cause):
        stored.policies(load("kuhn_poker"), CPU)
