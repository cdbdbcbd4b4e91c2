import numpy as np
import pytest
from open_spiel.python.algorithms.best_response import BestResponsePolicy

import counterplay
from counterplay_engine.clock import Clock
from counterplay_engine.games.sources import named, normal_form
from counterplay_engine.portfolios.trees.methods import METHODS
from tests import references


@pytest.mark.parametrize("player", [1, 2])
@pytest.mark.parametrize("seed", range(4))
def test_kuhn_agrees_with_its_normal_form(local, player, seed):
    tree, rng = named.load("kuhn_poker", Clock()), np.random.default_rng(seed)
    treeplex, payoffs = tree.form.treeplexes[player - 1], normal_form.reduce_to_matrix(tree).payoffs
    pure = normal_form.pure_plans(treeplex)
    weights = (
        rng.dirichlet(np.ones(len(pure)) / 5, 3)
        if seed % 2
        else np.eye(len(pure))[rng.integers(len(pure), size=2)]
    )
    policies = [treeplex.policy(plan) for plan in weights @ pure]
    found = {
        u: local.evaluate("kuhn_poker", policies, utility=u, player=player)
        for u in ("optimistic", "cfr+", "pessimistic")
    }
    for utility in ("optimistic", "pessimistic"):
        wanted = local.evaluate(payoffs, weights, utility=utility, player=player).cost
        assert (found[utility].cost, found[utility].kind) == (pytest.approx(wanted, abs=1e-6), "exact")
    brute = references.pessimistic_cost(payoffs if player == 2 else -payoffs.T, weights)
    assert found["pessimistic"].cost == pytest.approx(brute, abs=1e-5)
    assert found["optimistic"].cost - 0.01 <= found["cfr+"].cost <= found["pessimistic"].cost + 0.01


@pytest.mark.parametrize("method", METHODS)
def test_openspiel_confirms_the_cost(local, method):
    from counterplay.policies.openspiel import VectorPolicy

    found = local.portfolio("kuhn_poker", 3, method=method, time_limit=1)
    free = VectorPolicy(found.game, {0: found.strategy})
    punished = BestResponsePolicy(free.game, 1, free).value(free.game.new_initial_state())
    assert (found.cost, found.utility) == (pytest.approx(-1 / 18 + punished, abs=1e-8), "cfr+")
    assert local.evaluate("kuhn_poker", found.to_openspiel()).cost == pytest.approx(found.cost, abs=1e-3)


def test_search_halves_the_cost_of_gct_on_leduc(local):
    found = local.portfolio("leduc_poker", 2, time_limit=5)
    assert found.cost <= local.portfolio("leduc_poker", 2, method="gct").cost / 2
    worst = local.evaluate("leduc_poker", found, utility="pessimistic")
    assert worst.kind == "lower_bound"
    assert worst.cost >= local.evaluate("leduc_poker", found, utility="optimistic").cost


def test_a_population_is_compressed_to_its_own_members(local):
    population = local.train("kuhn_poker", members=7).result()
    for member in local.portfolio(population, 2, method="population").strategies:
        assert any(np.allclose(member, own) for _, own in population.members)


@pytest.mark.parametrize(
    ("game", "method"), [("kuhn_poker", "pure"), ("rps", "action_bias"), ("chess", None)]
)
def test_a_method_must_suit_the_game(local, game, method):
    with pytest.raises(counterplay.InvalidInput, match=r"choose one of|compress"):
        local.portfolio(game, 2, method=method)
