import numpy as np
import pytest
from open_spiel.python.algorithms.best_response import BestResponsePolicy

from counterplay_engine.clock import Clock
from counterplay_engine.errors import InputError
from counterplay_engine.games import files
from counterplay_engine.games.sequence_form.pure_plans import pure_plans
from counterplay_engine.games.sources import named, normal_form
from counterplay_engine.portfolios import compress, construct
from counterplay_engine.portfolios.evaluate import UTILITIES
from counterplay_engine.portfolios.methods import search
from counterplay_engine.portfolios.methods.registry import TREE_METHODS
from tests import references
from tests.engine.portfolios.calls import built, evaluated, problem_of, request

TREE_UTILITIES = [name for name in UTILITIES if name != "pessimistic_milp"]


@pytest.fixture(scope="module")
def leduc():
    return named.load("leduc_poker", Clock())


@pytest.fixture(scope="module")
def searched(leduc):
    """The default search, ended by a count of moves, so that it is the same on a fast machine and a slow one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_MOVES", 20)
        return search.search(problem_of(leduc), 2, request(2).settings, Clock(), rivals=()).portfolio


@pytest.mark.parametrize("player", [1, 2])
@pytest.mark.parametrize("seed", range(4))
def test_kuhn_agrees_with_its_normal_form(player, seed):
    tree, rng = named.load("kuhn_poker", Clock()), np.random.default_rng(seed)
    treeplex, payoffs = tree.form.treeplexes[player - 1], normal_form.reduce_to_matrix(tree).payoffs
    pure = pure_plans(treeplex)
    weights = (
        rng.dirichlet(np.ones(len(pure)) / 5, 3)
        if seed % 2
        else np.eye(len(pure))[rng.integers(len(pure), size=2)]
    )
    policies = [treeplex.policy(plan) for plan in weights @ pure]
    found = {name: evaluated(tree, policies, name, player) for name in TREE_UTILITIES}
    payoffs = payoffs if player == 2 else -payoffs.T
    lowest, highest = (
        references.optimistic_cost(payoffs, weights),
        references.pessimistic_cost(payoffs, weights),
    )
    assert (found["optimistic"].cost, found["pessimistic"].cost) == pytest.approx((lowest, highest), abs=1e-5)
    assert found["maxent"].cost == pytest.approx(evaluated(payoffs, weights, "maxent").cost, abs=1e-5)
    assert lowest - 0.01 <= found["cfr+"].cost <= highest + 0.01
    assert {each.kind for each in found.values()} == {"exact"}


@pytest.mark.parametrize("method", TREE_METHODS)
def test_openspiel_confirms_the_cost(method):
    game = named.load("kuhn_poker", Clock())
    found, cost, _ = built(game, 3, method, time_limit=1)
    free = references.openspiel_policy(game, (found.evaluation.strategy, found.evaluation.response))
    punished = BestResponsePolicy(free.game, 1, free).value(free.game.new_initial_state())
    assert (cost, found.evaluation.utility) == (pytest.approx(-1 / 18 + punished, abs=1e-8), "cfr+")
    assert evaluated(game, found.strategies).cost == pytest.approx(cost, abs=1e-3)


def test_search_halves_the_cost_of_gct_on_leduc(leduc, searched):
    assert evaluated(leduc, searched).cost <= built(leduc, 2, "gct", time_limit=600)[1] / 2


@pytest.mark.parametrize("members", ["searched", "the equilibrium"])
def test_each_utility_answers_on_leduc(leduc, searched, members):
    portfolio = searched if members == "searched" else [problem_of(leduc).equilibrium.policies[1]]
    low, middle, high = (
        evaluated(leduc, portfolio, name) for name in ("optimistic", "maxent", "pessimistic")
    )
    assert (low.kind, middle.kind, high.kind) == ("exact", "exact", "lower_bound")
    assert low.cost <= min(middle.cost, high.cost) + 1e-6
    if members == "the equilibrium":  # every equilibrium of the full game is a best response to it
        assert low.cost == pytest.approx(0, abs=1e-6)
        assert high.cost > 1


@pytest.mark.parametrize("utility", TREE_UTILITIES)
def test_with_no_time_an_evaluation_is_not_called_exact(leduc, searched, utility):
    assert evaluated(leduc, searched, utility, seconds=0).kind != "exact"


@pytest.mark.parametrize("penalty", ["1e4", "1e18"])
def test_a_forbidden_move_changes_no_cost(penalty):
    game = files.read("bluff.efg", references.bluffing_game(penalty))
    # Against one who always calls, player 1 never bluffs, and is then sure of 0 in place of 1/3.
    for utility in TREE_UTILITIES:
        assert evaluated(game, [[1, 0, 0]], utility).cost == pytest.approx(1 / 3, abs=1e-3)
    for method in TREE_METHODS:
        assert built(game, 2, method, time_limit=0.5, gradients=300)[1] < 1


def test_a_cut_short_population_is_not_reused():
    problem = problem_of("kuhn_poker")
    wanted = construct.construct(problem_of("kuhn_poker"), request(2, "population"), Clock()).strategies
    cut_short = construct.construct(problem, request(2, "population", time_limit=0), Clock()).strategies
    assert np.array_equal(construct.construct(problem, request(2, "population"), Clock()).strategies, wanted)
    assert not np.array_equal(cut_short, wanted)


@pytest.mark.parametrize(("game", "method"), [("kuhn_poker", "pure"), ("rps", "action_bias")])
def test_a_method_must_suit_the_game(game, method):
    with pytest.raises(InputError, match="choose one of"):
        built(game, 2, method)


def test_a_population_is_used_or_refused():
    game, table = named.load("kuhn_poker", Clock()), references.RPS
    policies = np.random.default_rng(0).dirichlet(np.ones(2), (3, 6)).reshape(3, 12)

    def compressed(method, payoffs=table):
        return compress.compress(
            game, 1, compress.Population(lambda: policies, payoffs), request(2, method), Clock()
        )

    for member in compressed("population").portfolio.strategies:
        assert any(np.allclose(member, own) for own in policies)
    on_table = compressed("gct")
    assert np.array_equal(on_table.game.payoffs, table)
    assert on_table.portfolio.strategies.shape == (2, 3)
    with pytest.raises(InputError, match="cannot compress a population"):
        compressed("action_bias")
    with pytest.raises(InputError, match="needs a trained Population"):
        compressed("gct", None)
