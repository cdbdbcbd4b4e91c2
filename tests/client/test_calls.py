"""Each test runs embedded and against real processes."""

import numpy as np
import pytest

import counterplay
from tests import references
from tests.references import CASES, RPS


def test_solve(client):
    found = client.solve([[3, -1], [-2, 1]])
    assert (found.value, *found.strategies[0]) == pytest.approx([1 / 7, 3 / 7, 4 / 7])
    assert client.solve("kuhn_poker", method="dcfr", wait=False).result().value == pytest.approx(
        -1 / 18, abs=1e-3
    )
    assert client.solve(CASES / "inner_chance.efg").value == pytest.approx(0.9)


def test_results_are_frozen(client):
    found = client.solve(RPS)
    with pytest.raises(AttributeError):
        found.value = 1
    with pytest.raises(ValueError, match="read-only"):
        found.strategies[0][0] = 1


def test_labels_carry_through(client, tmp_path):
    (path := tmp_path / "pennies.csv").write_text(",heads,tails\nodd,-1,1\neven,1,-1\n")
    (chosen := tmp_path / "portfolio.csv").write_text("tails,heads\n1,0\n")
    assert client.solve(path).labels == (["odd", "even"], ["heads", "tails"])
    assert client.evaluate(path, chosen).strategy.tolist() == [1, 0]


def test_a_matrix_past_one_message_streams_both_ways(client):
    payoffs = np.random.default_rng(0).uniform(size=(30, 150_000))
    game = client.game(payoffs)
    assert np.array_equal(game.payoffs, payoffs)
    assert references.exploitability(payoffs, client.solve(game).strategies) < 1e-8


def test_exploitability(client):
    assert client.exploitability("leduc_poker", "uniform") == pytest.approx(2.3736111111)
    assert client.population_exploitability(RPS, list(zip(np.eye(3), np.eye(3), strict=True))).value < 1e-9


def test_portfolio_and_evaluate(client):
    found = client.portfolio("rps", k=2)
    assert (found.cost, found.optimal) == (pytest.approx(1 / 3), True)
    assert client.evaluate("rps", np.eye(3)[:2]).cost == pytest.approx(2 / 3)


def test_rounded_probabilities_and_openspiel_policies_are_evaluated(client):
    assert client.evaluate(RPS, [[0.33, 0.33, 0.33]]).cost == pytest.approx(1)
    found = client.portfolio("kuhn_poker", 2, method="double_oracle")
    assert client.evaluate("kuhn_poker", found.to_openspiel()).cost == pytest.approx(found.cost, abs=1e-6)


def test_a_population_is_compressed_in_its_tree_or_on_its_payoff_table(client):
    population = client.train("kuhn_poker", members=5).result()
    on_table = client.portfolio(population, 2, method="gct")
    assert on_table.strategies.shape == (2, len(population.payoffs))
    assert on_table.cost == pytest.approx(client.portfolio(population.payoffs, 2, method="gct").cost)
    assert client.portfolio(population, 2).method == "population_mixtures"
    with pytest.raises(counterplay.InvalidInput, match="action_bias"):
        client.portfolio(population, 2, method="action_bias")


def test_games_are_listed(client):
    assert {"leduc_poker", "ladder(n=100)"} <= client.games().keys()


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda c: c.solve("leduc"), counterplay.InvalidInput, "unknown game"),
        (lambda c: c.solve([[1, np.nan]]), counterplay.InvalidInput, "row 1, column 2"),
        (lambda c: c.solve([[1, 2], [3]]), counterplay.InvalidInput, "ragged"),
        (lambda c: c.solve("missing.csv"), counterplay.InvalidInput, "cannot read"),
        (lambda c: c.solve("efg_game(filename=a.efg)"), counterplay.InvalidInput, "reads a file"),
        (lambda c: c.solve(RPS, tolerence=1), counterplay.InvalidInput, "did you mean 'tolerance'"),
        (lambda c: c.solve("chess"), counterplay.LimitExceeded, "nodes"),
        (lambda c: c.train("chess", oracle="exact"), counterplay.LimitExceeded, "ppo"),
        (lambda c: c.train("rps", members=0), counterplay.InvalidInput, "at least 1"),
        (lambda c: c.train("rps", algorithm="best"), counterplay.InvalidInput, "choose one of"),
        (lambda c: c.train("rps", oracle="ppo"), counterplay.InvalidInput, "is a matrix"),
        (
            lambda c: c.train("kuhn_poker", oracle="exact", steps=5000),
            counterplay.InvalidInput,
            "needs the ppo",
        ),
        (lambda c: c.train("kuhn_poker", device="cuda:99").result(), counterplay.InvalidInput, "GPU"),
        (lambda c: c.portfolio(RPS, k=4), counterplay.InvalidInput, "only 3 actions"),
        (lambda c: c.portfolio("chess", 2), counterplay.InvalidInput, "compress"),
        (lambda c: c.evaluate(RPS, [[0.5, 0.5]]), counterplay.InvalidInput, "has 2 probabilities"),
        (lambda c: c.evaluate(RPS, [[0.5, 0.2, 0.1]]), counterplay.InvalidInput, "not a distribution"),
        (lambda c: c.evaluate(RPS, [[2, -1, 0]]), counterplay.InvalidInput, "at least 0"),
        (lambda c: c.study(seeds=10_000, sizes=range(1, 99)), counterplay.LimitExceeded, "split it"),
        (lambda c: c.job("nothing"), counterplay.NotFound, "no job"),
    ],
)
def test_errors(client, call, kind, cause):
    with pytest.raises(kind, match=cause):
        call(client)
