import numpy as np
import pytest
import torch

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.exploitability import measure
from counterplay_engine.evaluation.native_evaluators import _ROWS_PER_STEP, TabulatingEvaluator
from counterplay_engine.games.native.liars_dice.game import LiarsDice
from counterplay_engine.games.native.liars_dice.rules import Rules
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.policies.mlp import Layer, Mlp
from counterplay_engine.policies.network import NetworkPolicy
from tests.seeds import any_seed

GAME = LiarsDice("liars_dice(dice_sides=5)", Rules(dice=1, faces=5))
MEMBERS = 12
MEMBER_ROWS = GAME.infoset_count(0) + GAME.infoset_count(1)


def evaluated(seed, unlimited=False):
    """An evaluator, and the random linear policies that it knows."""
    generator, simulator = torch.Generator().manual_seed(seed), GAME.simulator(torch.device("cpu"))
    evaluator, population = (
        TabulatingEvaluator(GAME, simulator, 64, unlimited, Clock()),
        FrozenPopulation(simulator),
    )
    for _ in range(MEMBERS):
        weights = torch.randn(2, GAME.features, GAME.actions, generator=generator)
        population.extend([NetworkPolicy(*(Mlp((Layer(w, torch.zeros(1, GAME.actions)),)) for w in weights))])
        evaluator.add_newest(population, np.random.default_rng(seed))
    return evaluator, population


def finally_measured(evaluator, population, members_afforded):
    steps = int(members_afforded * MEMBER_ROWS / _ROWS_PER_STEP)
    return evaluator.measure(population, steps, True, np.random.default_rng(0))


@any_seed
def test_it_finds_what_tabulating_every_member_finds(seed):
    evaluator, population = evaluated(seed, unlimited=True)
    found = finally_measured(evaluator, population, 0)
    assert (found.judge, found.bound) == ("", "")
    assert found.error_bound < 1e-4
    assert found.value == pytest.approx(measure(GAME, population.members, Clock()).value, abs=1e-4)


@any_seed
def test_out_of_passes_it_gives_true_bounds_and_goes_on_from_a_checkpoint(seed):
    evaluator, population = evaluated(seed)
    found, least = (
        finally_measured(evaluator, population, 2.01),
        measure(GAME, population.members, Clock()).value,
    )
    assert found.bound == "upper_bound"
    assert found.lower_bound - 1e-5 <= least <= found.value + 1e-5
    of_mixture = measure(GAME, population.members, Clock(), found.mixtures).value
    assert found.value == pytest.approx(of_mixture, abs=1e-5)

    restored, _ = evaluated(seed)
    restored.restore(evaluator.save(), population)
    first, second = (finally_measured(each, population, 500) for each in (evaluator, restored))
    assert first.value == pytest.approx(least, abs=1e-4)
    assert second.value == pytest.approx(first.value, abs=1e-9)


def test_a_run_that_is_too_short_is_judged():
    assert finally_measured(*evaluated(0), 1.9).judge == "standard"
