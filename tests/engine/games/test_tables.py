"""Tables as people keep them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.solve import solve
from counterplay_engine.errors import InputError
from counterplay_engine.games import files
from counterplay_engine.games.files import strategies
from counterplay_engine.games.files.layout import Layout
from tests import references

SMALL = [[3, -1], [-2, 1]]
MARGINS = [[0, 2, -1], [-2, 0, 3], [1, -3, 0]]
RATES = [[50, 70, 40], [30, 50, 80], [60, 20, 50]]
RATE_LINES = "ant,bee,40,70/ant,cat,35,40/bee,ant,40,30/bee,cat,50,80/cat,ant,35,60/cat,bee,50,20"
NUMBERED = "0,1,2/-3,-1,-2/-1,-4,-2"
LOG = "1,2,1/2,3,3/3,1,3/1,2,2/4,1,4/2,4,2/3,4,3"


def read(text, **layout):
    """A slash ends a line."""
    return files.read("a.csv", text.replace("/", "\n").replace("n\na", "n/a").encode(), Layout(**layout))


@pytest.mark.parametrize(
    ("text", "payoffs"),
    [
        ("agent,ant,bee,cat/ant,,2,-1/bee,-2,,3/cat,1,-3,", MARGINS),
        ("agent,ant,bee,cat/ant,,2,-1/bee,-2,,3/cat,1,-3", MARGINS),
        (",2,-1/-2,,3/1,-3,", MARGINS),
        ("x,2,-1/-2,x,3/1,-3,x", MARGINS),
        (",1,2,3/1,,2,-1/2,-2,,3/3,1,-3,", MARGINS),
        (",ant,bee,cat/ant,mirror,70,40/bee,30,mirror,80/cat,60,20,mirror", RATES),
        ("team,ant,bee,cat/ant,-,0.7,0.4/bee,0.3,-,0.8/cat,0.6,0.2,-", np.divide(RATES, 100)),
        (",bee,ant/ant,70,-/bee,-,30", [[70, 50], [50, 30]]),
        (",a,b,c/a,,67,40/b,34,,80/c,60,20,", [[50, 67, 40], [34, 50, 80], [60, 20, 50]]),
        (",ant,bee,cat,Overall/ant,50,70,40,53.3/bee,30,50,80,53.3/cat,60,20,50,43.3", RATES),
        (",Avg.,ant,bee,cat/ant,55,,70,40/bee,55,30,,80/cat,40,60,20,", RATES),
        (",a,b,c,Total/a,50,70,40,160/b,30,50,80,160/c,60,20,50,130/Total,140,140,170,", RATES),
        ("row,column,payoff,games/up,left,3,10/up,right,-1,12/down,left,-2,9/down,right,1,11", SMALL),
        ("day,row,column,payoff,note/mon,u,l,3,a b/mon,u,r,-1,/tue,d,l,-2,c/tue,d,r,1", SMALL),
        ("row,column,payoff,games/0,0,3,10/0,1,-1,12/1,0,-2,9/1,1,1,11", SMALL),
        (f"first,second,games,win rate/{RATE_LINES}", RATES),
        ("row,column,payoff/ant,ant,50/ant,bee,70/ant,cat,40/bee,cat,80", RATES),
        ("| |l|r|/|---|---|---|/|u|3|-1|/|d|-2|1|", SMALL),
        # These only look like the others.
        (",p1,p2,p3/p1,0,2,-1/p2,-2,0,3/p3,1,-3,0", MARGINS),
        (",home,draw,away/a,50,70,40/b,30,50,80/c,60,20,50", RATES),
        (",good,average,bad/a,50,70,40/b,30,50,80/c,60,20,50", RATES),
        (",min,max/u,3,-1/d,-2,1", SMALL),
        ("1,2,3/4,5,6/7,8,9", np.arange(1, 10).reshape(3, 3)),
        ("0,1/1,0/1,1", [[0, 1], [1, 0], [1, 1]]),
    ],
)
def test_is_read(text, payoffs):
    assert read(text).payoffs == pytest.approx(np.array(payoffs))


def test_a_charts_equilibrium():
    game = read("team,ant,bee,cat/ant,-,0.7,0.4/bee,0.3,-,0.8/cat,0.6,0.2,-")
    assert references.value(game.payoffs) == pytest.approx(0.5)
    assert references.exploitability(game.payoffs, [np.array([1 / 2, 1 / 6, 1 / 3])] * 2) < 1e-12


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",a,b,c/a,,2,-1/b,5,,3/c,1,-3,", "'a' against 'b' and the reverse add up to 7"),
        (",a,b,c/a,,2,-1/b,-2,0,3/c,1,-3,0", "line 2, column 2: the cell is empty"),
        (",a,b,c/a,-inf,2,-1/b,-2,-inf,3/c,1,-3,-inf", "line 2, column 2"),
        (",l,r/u,,1/d,2,", "line 2, column 2"),
        ("1,2,3/4,5,/7,8,9", "line 2, column 3: the cell is empty"),
        ("row,column,payoff/up,left,n/a/up,right,-1/down,left,-2/down,right,1", "line 2, column 3"),
        ("us,them,edge/up,left,n/a/up,right,-1/down,left,-2/down,right,1", "line 2, column 3"),
        (f"us,them,games,edge/{RATE_LINES}", "'games', 'edge'; name the column"),
        ("row,column,payoff 1,payoff 2/u,l,1,2/u,r,3,4", "name the column"),
        ("row,column,payoff/a,b,70/a,c,40/b,c,80", "one order only"),
        (",a,b,c,Elo/a,50,70,40,1510/b,30,50,80,1520/c,60,20,50,1470", "'Elo' looks like a summary"),
        (",l,r,Total/u,3,-1,70/d,-2,1,9", "'Total' looks like a summary"),
        (",a,b,c,z/a,50,70,40,53/b,30,50,80,53/c,60,20,50,43", "'z'.*mean of the other columns"),
        ("50,70,40/30,50,80/60,20,55/140,140,175", "last row.*sum of the other rows"),
        (",l,r,row min/u,3,-1,-1/d,-2,1,-2", "minimum"),
        (NUMBERED, "header=True or header=False"),
        ("0,1/3,-1/-2,1", "header=True"),
        ("2021,2022,2023/3,-1,4/-2,1,0", "header=True"),
        ("bid,10,20,50/low,31,-1,4/high,-2,100,0", "header=True"),
        ("0,3,-1/1,-2,1/2,5,5/3,0,4", "labels=True or labels=False"),
        (",left,right/,-,-/up,3,-1/down,-2,1", "line 2 holds no number. If it gives units"),
        (",left,right/,1,1/up,3,-1/down,-2,1", "has no label"),
        (f"player_a,player_b,winner/{LOG}", "log of matches"),
        (LOG, "log of matches"),
        ("player_a,player_b,score/1,2,1/2,1,0/1,2,0", "log of matches"),
        ("winner,loser/ant,bee/bee,cat", "log of matches"),
    ],
)
def test_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "layout", "payoffs"),
    [
        (NUMBERED, {"header": True}, [[-3, -1, -2], [-1, -4, -2]]),
        (NUMBERED, {"header": False}, [[0, 1, 2], [-3, -1, -2], [-1, -4, -2]]),
        ("0,5,9/7,3,-1/8,-2,1", {"header": True, "labels": True}, SMALL),
        ("7,3,-1/8,-2,1", {"labels": True}, SMALL),
        (f"us,them,games,edge/{RATE_LINES}", {"payoff": "Edge"}, RATES),
        (RATE_LINES, {"payoff": "4"}, RATES),
        ("0,0,3/0,1,-1/1,0,-2/1,1,1", {"payoff": "3"}, SMALL),
        (",l,Total/u,3,-1/d,-2,1", {"payoff": "all"}, SMALL),
    ],
)
def test_a_stated_layout_is_followed(text, layout, payoffs):
    assert read(text, **layout).payoffs.tolist() == payoffs


def test_a_layout_that_does_not_fit_is_refused():
    with pytest.raises(InputError, match="no such column"):
        read(f"us,them,games,edge/{RATE_LINES}", payoff="rate")
    with pytest.raises(InputError, match="line 1 holds no payoffs"):
        read(",l,r/u,3,-1/d,-2,1", header=False)
    with pytest.raises(InputError, match="fixes its own layout"):
        files.read("a.nfg", b"", Layout(header=True))


@given(st.integers(2, 50), st.integers(0, 999), st.sampled_from(["", "-", "self"]), st.sampled_from(",;\t"))
def test_any_chart_gets_its_diagonal_back(players, seed, mark, delimiter):
    margins = np.triu(np.random.default_rng(seed).integers(-50, 51, (players, players)), 1)
    rates = 50 + margins - margins.T
    cells = np.where(np.eye(players), mark, rates.astype(str)).tolist()
    rows = [["", *(f"bot{i}" for i in range(players))], *([f"bot{i}", *row] for i, row in enumerate(cells))]
    assert np.array_equal(read("/".join(map(delimiter.join, rows))).payoffs, rates)


THIRDS = """EFG 2 R "" { "A" "B" }
c "" 1 "" { "x" P "y" P "z" P } 0
p "" 1 1 "" { "stay" "go" } 0 t "" 1 "" { 0, 0 } t "" 2 "" { 3, -3 }
t "" 3 "" { 1, -1 } t "" 4 "" { -1, 1 }"""


def test_chance_probabilities_may_be_rounded_but_not_wrong():
    for third in ("0.333", "0.33", "0.3333333"):
        game = files.read("a.efg", THIRDS.replace("P", third).encode())
        assert game.units.payoff(solve(game, Clock()).value) == pytest.approx(1)
    for wrong in ("0.3", "0.331", "0.35"):
        with pytest.raises(InputError, match="sum to 1"):
            files.read("a.efg", THIRDS.replace("P", wrong).encode())


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2\n0,0.875,0.125\n1,0,0",
        "member;action;probability\n1;'=a;0\n2;'=a;1\n1;b;0,875\n1;c;0,125\n",
    ],
)
def test_a_portfolio_that_another_program_saved(text):
    assert strategies.read("p.csv", text.encode()).probabilities.tolist() == [[0, 0.875, 0.125], [1, 0, 0]]


def test_a_column_of_notes_is_named_as_the_cause():
    with pytest.raises(InputError, match="column 4 holds words"):
        files.read("a.csv", b",left,right,notes\nup,3,-1,risky\ndown,-2,1,safe\n")
