"""Each kind of input is used as it was given, or refused. Most tests run embedded and against real processes."""

import numpy as np
import pandas as pd
import pyspiel
import pytest
from open_spiel.python import policy as openspiel_policy

import counterplay
from tests import python_games, references
from tests.processes import command_line

A = np.array([[3.0, -1], [-2, 1]])
LONG = pd.DataFrame({"row": [0, 0, 1, 1], "column": [0, 1, 0, 1], "payoff": [3, -1, -2, 1]})
CHART = pd.DataFrame([[np.nan, 70, 40], [30, np.nan, 80], [60, 20, np.nan]], list("abc"), list("abc"))
AMBIGUOUS = "0,1,2\n-3,-1,-2\n-1,-4,-2\n"


@pytest.mark.parametrize(
    ("frame", "value"),
    [
        (LONG, 1 / 7),
        (LONG.assign(games=10).iloc[::-1], 1 / 7),
        (LONG.assign(row=list("uudd"), column=list("lrlr")).iloc[::-1], 1 / 7),
        (LONG.set_index(["row", "column"]), 1 / 7),
        (pd.DataFrame(A), 1 / 7),
        (pd.DataFrame({"name": ["up", "down"], "left": A[:, 0], "right": A[:, 1]}), 1 / 7),
        (CHART, 50),
        (CHART.fillna(50).assign(Overall=[53.3, 53.3, 43.3]), 50),
        (CHART.astype(object).fillna("-"), 50),
    ],
)
def test_a_frame_reads_as_its_csv_does(client, tmp_path, frame, value):
    frame.to_csv(path := tmp_path / "frame.csv", index="name" not in frame)
    game, from_file = client.game(frame), client.game(path)
    assert (game.payoffs.tolist(), game.labels) == (from_file.payoffs.tolist(), from_file.labels)
    assert client.solve(frame).value == pytest.approx(value)


def test_a_large_frame_keeps_every_bit(client):
    payoffs = np.random.default_rng(0).standard_normal((400, 500)).astype(np.float32)
    assert np.array_equal(client.game(pd.DataFrame(payoffs)).payoffs, payoffs)


def test_a_frame_of_matches_is_refused(client):
    with pytest.raises(counterplay.InvalidInput, match="log of matches"):
        client.solve(pd.DataFrame({"player_a": [1, 2, 3], "player_b": [2, 3, 1], "winner": [1, 3, 3]}))


def test_a_table_for_each_player(client):
    assert client.solve([A, -A]).value == pytest.approx(1 / 7)
    with pytest.raises(counterplay.InvalidInput, match="general-sum"):
        client.solve([A, A])


def test_each_call_takes_a_layout(client, tmp_path):
    (path := tmp_path / "game.csv").write_text(AMBIGUOUS)
    with pytest.raises(counterplay.InvalidInput, match="header=True"):
        client.solve(path)
    assert client.solve(path, header=True).value == pytest.approx(-2.2)
    assert client.game(path, header=False).actions == (3, 3)
    results = [
        client.portfolio(path, 1, header=True),
        client.evaluate(path, np.eye(3), header=True),
        client.train(path, members=3, header=True).result(),
    ]
    assert [result.game.actions for result in results] == [(2, 3)] * 3
    uniform = references.exploitability(results[0].game.payoffs, (np.full(2, 1 / 2), np.full(3, 1 / 3)))
    assert client.exploitability(path, "uniform", header=True) == pytest.approx(uniform)
    assert client.population_exploitability(path, ["uniform"], header=True).value == pytest.approx(uniform)
    for source in ("rps", A, client.game("rps")):
        with pytest.raises(counterplay.InvalidInput, match="describe a table"):
            client.solve(source, header=True)


def test_the_command_line_takes_a_layout_and_prints_in_any_locale(tmp_path, monkeypatch):
    (path := tmp_path / "game.csv").write_text(",0,1\nZoë,3,-1\ndown,-2,1\n", encoding="utf-8")
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    done = command_line("solve", path, "--header", "--labels", "--payoff", "all", home=tmp_path)
    assert "value 0.1428571" in done.stdout, done.stderr
    assert "Zo\\xeb" in done.stdout


@pytest.mark.parametrize("player", [1, 2])
@pytest.mark.parametrize("kind", ["matrix", "kuhn_poker", "goofspiel(num_cards=3)"])
def test_a_portfolios_exports_load_back(local, tmp_path, kind, player):
    payoffs = np.random.default_rng(1).uniform(size=(3, 4))
    game = local.game(
        pd.DataFrame(payoffs, ["=a", "-b", "c"], ["+1", "@x", "y, z", "'q"]) if kind == "matrix" else kind
    )
    found = local.portfolio(game, 2, player=player, method="gct", gradients=50)
    wanted = local.evaluate(game, found.strategies, player=player).cost
    for name, write in {"p.csv": found.to_csv, "p.json": found.to_json, "p.saved": found.save}.items():
        write(tmp_path / name)
        again = local.evaluate(game, tmp_path / name)
        assert (again.player, again.cost) == (player, pytest.approx(wanted)), name
        with pytest.raises(counterplay.InvalidInput, match="this is a result"):
            local.solve(tmp_path / name)


def test_other_exports_are_refused_for_what_they_are(local, tmp_path):
    results = local.solve("rps"), local.evaluate("rps", np.eye(3)), local.train("rps", members=3).result()
    for result in results:
        for name, write in {"r.csv": result.to_csv, "r.json": result.to_json, "r.saved": result.save}.items():
            write(tmp_path / name)
            with pytest.raises(counterplay.InvalidInput, match=r"not a? ?[Pp]ortfolio"):
                local.evaluate("rps", tmp_path / name)
        with pytest.raises(counterplay.InvalidInput, match="this is a result"):
            local.solve(tmp_path / "r.csv")
    measured = local.population_exploitability("rps", tmp_path / "r.saved")
    assert measured.value == pytest.approx(results[-1].exploitability.value)


def test_a_result_of_another_game_is_matched_by_its_labels_or_refused(local):
    frame = pd.DataFrame([[0, 5, -1], [4, 0, 2], [1, -3, 3]], list("abc"), list("xyz"))
    found = local.portfolio(frame, 1)
    assert local.evaluate(frame[list("zxy")], found).cost == pytest.approx(found.cost, abs=1e-7)
    with pytest.raises(counterplay.InvalidInput, match="not player 2's actions"):
        local.evaluate("rps", found)
    population = local.train(frame, members=3).result()
    for call in (
        lambda: local.portfolio(2 * frame, 1, population=population),
        lambda: local.train("rps", initial=population),
    ):
        with pytest.raises(counterplay.InvalidInput, match="was trained in"):
            call()


@pytest.mark.parametrize("name", ["mine", "matrix_mp", "kuhn_poker"])
def test_a_matrix_object_is_solved_whatever_its_name(client, name):
    game = pyspiel.create_matrix_game(name, name, ["u", "d"], ["l", "r"], A.tolist(), (-A).tolist())
    found = client.solve(game)
    assert (found.value, found.labels) == (pytest.approx(1 / 7), (["u", "d"], ["l", "r"]))
    assert client.solve(pyspiel.convert_to_turn_based(game)).value == pytest.approx(1 / 7, abs=1e-6)


def test_a_tree_object_is_solved_and_takes_its_own_policies(client):
    rules = pyspiel.load_efg_game(pyspiel.get_kuhn_poker_efg_data())
    found = client.solve(rules)
    assert found.value == pytest.approx(-1 / 18)
    assert client.exploitability(rules, found.to_openspiel()) == pytest.approx(0, abs=1e-7)
    assert client.exploitability(rules, openspiel_policy.TabularPolicy(rules)) == pytest.approx(11 / 24)


def test_a_python_game_is_solved_as_that_object(client):
    assert client.solve(python_games.Guess()).value == pytest.approx(1 / 2)
    assert client.solve(python_games.Guess(prize=3.0)).value == pytest.approx(3 / 2)
    with pytest.raises(counterplay.InvalidInput, match=r"'blind'.*different legal actions"):
        client.solve(python_games.Guess({"leaky": True}))


def test_a_built_in_object_stays_an_openspiel_game(client):
    for name in ("kuhn_poker", "matrix_rps", "turn_based_simultaneous_game(game=goofspiel(num_cards=3))"):
        assert client.game(pyspiel.load_game(name)).message.openspiel


def test_a_compiled_policy_of_the_turn_based_copy(local):
    name = "goofspiel(num_cards=3,imp_info=True,points_order=descending)"
    copy = pyspiel.convert_to_turn_based(pyspiel.load_game(name))
    solver = pyspiel.CFRSolver(copy)
    for _ in range(3):
        solver.evaluate_and_update_policy()
    for policy in (
        solver.average_policy(),
        solver.tabular_average_policy(),
        pyspiel.UniformRandomPolicy(copy),
    ):
        assert local.exploitability(name, policy) == pytest.approx(pyspiel.exploitability(copy, policy))


def test_a_mixture_keeps_its_own_weights(local):
    small = {"steps": 4000, "phase_steps": 2000, "table_episodes": 16}
    population = local.train("kuhn_poker", oracle="ppo", **small).result()
    first, last = np.eye(len(population.networks))[[0, -1]]
    wanted = local.population_exploitability("kuhn_poker", population.networks, mixtures=[first, last]).value
    policy = population.mix({1: last, 0: first})
    assert local.exploitability("kuhn_poker", policy) == pytest.approx(wanted)
    with pytest.raises(counterplay.InvalidInput, match="weights of its own"):
        local.exploitability("kuhn_poker", policy, mixtures=[last, first])


def test_an_export_names_its_player_where_both_have_the_same_actions(local, tmp_path):
    found = local.portfolio("random(n=6)", 2, player=1)
    found.to_csv(tmp_path / "p.csv")
    again = local.evaluate("random(n=6)", tmp_path / "p.csv")
    assert (again.player, again.cost) == (1, pytest.approx(found.cost))
