import numpy as np
import pytest

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.response import exploitability
from counterplay_engine.equilibria.solve import solve
from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games.sources import named
from tests import references


@pytest.mark.parametrize(
    ("name", "value", "uniform"),
    [
        ("kuhn_poker", -1 / 18, 0.4583333333),
        ("leduc_poker", -0.0856064241, 2.3736111111),
        ("liars_dice", -0.0271317829, 0.7807443232),
        ("liars_dice(dice_sides=4)", 0.0625, 0.6550595238),
        ("goofspiel(num_cards=4,imp_info=True)", 0, 0.7083333333),
        ("goofspiel(num_cards=4)", 0, 0.7465277778),
        ("goofspiel(num_cards=5)", None, 0.8015277778),
    ],
)
def test_openspiel_values(name, value, uniform):
    game = named.load(name, Clock())
    assert game.units.scale * exploitability(game.form, game.form.uniform()) == pytest.approx(
        uniform, abs=1e-9
    )
    if value is not None:
        assert game.units.payoff(solve(game, Clock()).value) == pytest.approx(value, abs=1e-8)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("leduc_pokr", "did you mean 'leduc_poker'"),
        ("kuhn_poker(players=3)", "3 players"),
        ("matrix_pd", "general-sum"),
        ("liars_dice_ir", "imperfect recall"),
        ("efg_game(filename=a.efg)", "reads a file"),
        ("turn_based_simultaneous_game(game=nfg_game(filename=a.nfg))", "reads a file"),
        ("crossword(puzzles_root=puzzles)", "reads a file"),
        ("random(n=-1)", "whole number"),
        ("random(size=3)", "no parameter 'size'"),
        ("random(n=100000)", "limit"),
        ("rps(n=4)", "odd"),
    ],
)
def test_refusals_name_the_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        named.load(name, Clock())


def test_a_tree_past_the_limit_has_no_sequence_form():
    with pytest.raises(LimitError, match=r"20,000,000 nodes.*ppo"):
        solve(named.load("chess", Clock()), Clock())


def test_generators():
    def payoffs(name):
        return named.load(name, Clock()).payoffs

    assert np.array_equal(payoffs("rps"), references.RPS)
    assert payoffs("random(n=4,m=7)").shape == (7, 4)
    assert np.array_equal(payoffs("random(seed=1)"), payoffs("random( seed = 1 )"))
    assert not np.array_equal(payoffs("random(seed=1)"), payoffs("random(seed=2)"))
    assert len(payoffs("blotto(coins=5,fields=3)")) == 21
    for name in ("blotto", "ladder", "symmetric", "rps(n=7)"):
        assert np.allclose(payoffs(name), -payoffs(name).T)
    assert references.value(payoffs("normal_form(game=kuhn_poker)")) == pytest.approx(-1 / 18)
