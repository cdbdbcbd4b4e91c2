import numpy as np
import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria import response
from counterplay_engine.games import native
from counterplay_engine.games.native.phantom import rules as boards
from counterplay_engine.games.native.phantom.game import PhantomGame

# On six cells, these lines allow draws, and wins by two stones or by three.
LINES = ((0, 1, 2), (0, 3), (2, 4, 5))


def best_response_by_brute_force(cells, lines, abrupt, seat):
    """The value to `seat` against uniform play, and the number of its information sets."""
    gains, children = {}, {}

    def play(tries, stones, mover, reach):
        tried = [cell for cell, _ in tries[mover]]
        untried = [cell for cell in range(cells) if cell not in tried]
        for cell in untried:
            places = cell not in stones[1 - mover]
            now_tries, now_stones = list(tries), list(stones)
            now_tries[mover] += ((cell, places),)
            now_stones[mover] = stones[mover] | {cell} if places else stones[mover]
            now_reach = reach if mover == seat else reach / len(untried)
            if mover == seat:
                children.setdefault(tries[seat], set()).add(cell)
            if any(now_stones[mover].issuperset(line) for line in lines):
                own = now_tries[seat]
                sequence = (own[:-1], own[-1][0]) if own else None
                gains[sequence] = gains.get(sequence, 0.0) + (now_reach if mover == seat else -now_reach)
            elif len(now_stones[0] | now_stones[1]) < cells:
                play(now_tries, now_stones, 1 - mover if places or abrupt else mover, now_reach)

    def value(infoset):
        return max(
            gains.get((infoset, cell), 0.0)
            + sum(
                value(after) for places in (True, False) if (after := (*infoset, (cell, places))) in children
            )
            for cell in children[infoset]
        )

    play([(), ()], [set(), set()], 0, 1.0)
    return value(()), len(children)


def check_against_brute_force(cells, lines, abrupt, seat):
    game = PhantomGame("small", boards.tic_tac_toe(abrupt, 1, cells, lines))
    opponent = game.form.treeplexes[1 - seat]
    value = response.response_value(game.form, seat, opponent.plan(opponent.uniform()))
    expected = best_response_by_brute_force(cells, lines, abrupt, seat)
    assert (value, game.infoset_count(seat)) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("abrupt", [False, True])
@pytest.mark.parametrize("seat", [0, 1])
def test_a_small_board_with_draws_agrees_with_brute_force(abrupt, seat):
    check_against_brute_force(6, LINES, abrupt, seat)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(st.sets(st.integers(0, 4), min_size=2, max_size=3), min_size=1, max_size=4),
    st.booleans(),
    st.sampled_from([0, 1]),
)
def test_any_winning_lines_agree_with_brute_force(lines, abrupt, seat):
    check_against_brute_force(5, lines, abrupt, seat)


@pytest.mark.parametrize(
    ("board", "bounds"), [(boards.tic_tac_toe, (-0.624339, 0.953125)), (boards.dark_hex, (-0.832804, 1.0))]
)
def test_uniform_play_at_full_size(board, bounds):
    game, notes = PhantomGame("full", board(abrupt=False)), []
    game.prepare(Clock(listener=lambda _, note: notes.append(note)))
    form = game.form
    assert len(set(notes)) > 1
    assert response.value_bounds(form, form.uniform()) == pytest.approx(bounds, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "counts"), [("phantom_ttt", [3_683_314, 2_307_355]), ("dark_hex", [3_720_850, 2_352_067])]
)
def test_classical_games_have_the_published_numbers_of_information_sets(name, counts):
    game = native.find(pyspiel.load_game(name))
    assert [game.infoset_count(seat) for seat in (0, 1)] == counts


@pytest.mark.parametrize(
    ("name", "millions"), [("phantom_ttt(gameversion=abrupt)", 23.31), ("dark_hex(gameversion=adh)", 27.33)]
)
def test_abrupt_games_have_the_published_numbers_of_information_sets(name, millions):
    game = native.find(pyspiel.load_game(name))
    assert np.round((game.infoset_count(0) + game.infoset_count(1)) / 1e6, 2) == millions
