"""Judging a policy that the user brings to a large game."""

import itertools

import numpy as np
import pyspiel
import pytest
from open_spiel.python.policy import Policy, UniformRandomPolicy

import counterplay
from tests.seeds import any_seed

GAME = "goofspiel(num_cards=7,points_order=descending)"


class Bidder(Policy):
    def __init__(self, answer):
        super().__init__(pyspiel.load_game(GAME), [0, 1])
        self.answer = answer

    def action_probabilities(self, state, player_id=None):
        return self.answer(state.legal_actions(player_id))


@any_seed
def test_a_python_policy_is_judged(local, seed):
    # Bidding the lowest card first loses every game to one who bids one higher.
    judged = local.exploitability(
        GAME, Bidder(lambda legal: {legal[0]: 1.0}), judge="strong", judge_steps=20_000, seed=seed
    )
    assert 0.95 < judged <= 1
    assert (judged.details.kind, judged.details.judge_steps) == ("estimate", 20_000)


@any_seed
def test_a_python_policy_reads_as_the_same_network_does(local, seed):
    policy = UniformRandomPolicy(pyspiel.load_game("phantom_ttt"))
    code, network = (
        local.exploitability("phantom_ttt", p, judge_steps=30_000, seed=seed) for p in (policy, "uniform")
    )
    assert code > 0.3
    assert code == pytest.approx(network, abs=0.2)


@pytest.mark.parametrize("answer", [{}, {0: 1.0}, {0: 2.0, 1: -1.0}, {0: np.nan}])
def test_an_answer_that_is_no_distribution_is_refused(local, answer):
    with pytest.raises(counterplay.InvalidInput, match="not a distribution"):
        local.exploitability(GAME, Bidder(lambda legal: answer), judge_steps=1000)


def test_a_python_policy_for_another_game_or_as_a_job_is_refused(local):
    with pytest.raises(counterplay.InvalidInput, match="the policy is for"):
        local.exploitability("goofspiel(num_cards=8)", Bidder(dict))
    with pytest.raises(counterplay.InvalidInput, match="not as a job"):
        local.exploitability(GAME, Bidder(dict), wait=False)


@pytest.mark.xdist_group("stack")
def test_a_python_policy_cannot_be_sent(remote):
    with pytest.raises(counterplay.InvalidInput, match="embedded client"):
        remote.exploitability(GAME, Bidder(dict))


@any_seed
def test_both_seats_are_judged_where_they_differ_in_a_symmetric_game(local, seed):
    def bidder(*slopes):
        shapes = {"w1": (14 + 4, 1), "b1": (1, 1), "w2": (1, 1), "b2": (1, 1), "w3": (1, 4)}
        weights = {name: np.zeros((2, *shape)) for name, shape in shapes.items()}
        return counterplay.Network(weights | {"b3": np.multiply.outer(slopes, [np.arange(4.0)])})

    game, even, timid = "goofspiel(num_cards=4,points_order=descending)", 0, -30
    for members, mixtures in (
        ([bidder(even, timid)], np.ones((2, 1))),
        ([bidder(timid, even)], np.ones((2, 1))),
        ([bidder(even, even), bidder(timid, timid)], np.eye(2)),
    ):
        exact = local.population_exploitability(game, members, mixtures=mixtures).value
        judged = local.population_exploitability(
            game, members, mixtures=mixtures, judge_steps=80_000, seed=seed
        ).value
        assert local.exploitability(game, "uniform") + 0.1 < exact < 0.9
        assert judged == pytest.approx(exact, abs=0.05)


@pytest.mark.parametrize("name", ["kuhn_poker", "goofspiel(num_cards=4)"])
@any_seed
def test_the_responder_wins_each_seats_figure_in_openspiel(local, name, seed):
    judged = local.population_exploitability(name, ["uniform"], judge_steps=40_000, seed=seed)
    rules = pyspiel.load_game(name)

    def value(state, seat):
        if state.is_terminal():
            return state.player_return(seat)
        if state.is_chance_node():
            return sum(
                chance * value(state.child(outcome), seat) for outcome, chance in state.chance_outcomes()
            )
        options = [state.legal_actions(player) for player in (0, 1)]
        if options[seat]:
            chances = judged.responder.action_probabilities(state, seat)
            options[seat] = [max(chances, key=chances.get)]
        if not state.is_simultaneous_node():
            return np.mean([value(state.child(action), seat) for action in options[state.current_player()]])
        values = []
        for actions in itertools.product(*options):
            (child := state.clone()).apply_actions(list(actions))
            values.append(value(child, seat))
        return np.mean(values)

    wins = [value(rules.new_initial_state(), seat) for seat in (0, 1)]
    assert judged.seat_values == pytest.approx(wins, abs=6 * judged.stderr)
    assert judged.value == pytest.approx(np.mean(judged.seat_values))
    assert np.mean(wins) > 0.85 * local.exploitability(name, "uniform")


def test_a_finished_run_is_judged_further_and_its_curve_never_rises(client, tmp_path):
    job = client.train(GAME, steps=8000, phase_steps=1000, judge_steps=1000)
    before, after = job.result(), job.resume(judge_steps=20_000).result()
    assert np.array_equal(after.payoffs, before.payoffs)
    assert [point.steps for point in after.curve] == [point.steps for point in before.curve]
    assert (after.exploitability.judge_steps, job.curve) == (20_000, after.curve)
    figures = [point.exploitability for point in after.curve]
    assert figures == sorted(figures, reverse=True)
    assert figures[-1] == after.exploitability.value > 0
    assert job.resume(judge_steps=20_000).result().curve == after.curve
    after.save(tmp_path / "run")
    saved, kept = counterplay.load(tmp_path / "run").exploitability, after.exploitability
    assert saved.seat_values == kept.seat_values
    assert np.array_equal(saved.responder.predictor.weights["w1"], kept.responder.predictor.weights["w1"])
    for options, cause in (({"judge_steps": 2000}, "has reached"), ({"judge": "stern"}, "unknown judge")):
        with pytest.raises(counterplay.InvalidInput, match=cause):
            job.resume(**options)


def test_an_exact_run_has_no_judge_to_strengthen(local):
    job = local.train("kuhn_poker", members=3)
    job.result()
    with pytest.raises(counterplay.InvalidInput, match="measured exactly"):
        job.resume(judge="strong")
