"""Each simulator plays random episodes, which OpenSpiel then replays."""

import numpy as np
import pytest
import torch

from counterplay_engine.clock import Clock
from counterplay_engine.games import openspiel_rules
from counterplay_engine.games.large import LargeGame
from counterplay_engine.games.sources import named
from counterplay_engine.games.units import Units
from counterplay_engine.training.neural.simulators.base import draw
from counterplay_engine.training.neural.simulators.goofspiel import GoofspielSimulator
from counterplay_engine.training.neural.simulators.states import StateSimulator
from counterplay_engine.training.neural.simulators.tree import TreeSimulator
from counterplay_engine.training.neural.world import World

CPU = torch.device("cpu")
GOOFSPIELS = [
    "goofspiel(num_cards=13)",
    "goofspiel(num_cards=6,imp_info=True)",
    "goofspiel(num_cards=6,imp_info=True,egocentric=True,points_order=descending)",
    "goofspiel(num_cards=7,num_turns=3,returns_type=point_difference,points_order=ascending)",
]


def world_of(name, compiled):
    rules = openspiel_rules.load(name)
    units = Units.spanning(np.array([rules.min_utility(), rules.max_utility()]))
    return World(named.load(name, Clock()) if compiled else LargeGame(name, units, ""), CPU), rules


def play_randomly(simulator, seats):
    """Each episode's decisions, as lists of (features, legal actions, action) for each seat, and the returns."""
    generator = torch.Generator().manual_seed(0)
    episodes, logs = simulator.start(torch.tensor(seats), generator), [([], []) for _ in seats]
    while views := episodes.views():
        chosen = []
        for side, view in enumerate(views):
            features, masks = simulator.observe(view, None)
            chosen.append(draw((masks.T == 0).float().cumsum(0) + 1e-9, generator))
            for e, seat in enumerate(seats):
                if view.active is None or view.active[e]:
                    legal = np.flatnonzero(masks[e] == 0).tolist()
                    logs[e][seat ^ side].append((features[e].numpy(), legal, int(chosen[-1][e])))
        episodes.step(chosen)
    return logs, episodes.returns().numpy() * (1 - 2 * np.array(seats))


def outcomes(state, logs, encoding):
    """Player 1's return in each OpenSpiel episode that shows the players just what the simulator did."""
    if state.is_terminal():
        return [] if any(logs) else [state.returns()[0]]
    if state.is_chance_node():
        return [
            r for action, _ in state.chance_outcomes() for r in outcomes(state.child(action), logs, encoding)
        ]
    movers = (0, 1) if state.is_simultaneous_node() else (state.current_player(),)
    for seat in movers:
        if not logs[seat] or logs[seat][0][1] != state.legal_actions(seat):
            return []
        # The features follow from the player's own tensors, so they can reveal nothing that is hidden.
        if not np.allclose(logs[seat][0][0], encoding.read(state, seat), atol=1e-5):
            return []
    actions, after = [logs[seat][0][2] for seat in movers], state.clone()
    after.apply_actions(actions) if len(movers) == 2 else after.apply_action(actions[0])
    return outcomes(after, [log[seat in movers :] for seat, log in enumerate(logs)], encoding)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *(
            (name, TreeSimulator)
            for name in ("kuhn_poker", "leduc_poker", "liars_dice(dice_sides=3)", "matrix_rps")
        ),
        *((name, GoofspielSimulator) for name in GOOFSPIELS),
        *(
            (name, StateSimulator)
            for name in ("phantom_ttt", "dark_hex", "leduc_poker", "oshi_zumo(coins=6)")
        ),
    ],
)
def test_conformance(name, kind):
    world, rules = world_of(name, kind is TreeSimulator)
    assert type(world.simulator) is kind
    logs, returns = play_randomly(world.simulator, [0, 1] * 12)
    for log, earned in zip(logs, returns, strict=True):
        possible = outcomes(rules.new_initial_state(), log, world.simulator.encoding)
        assert any(world.game.units.payoff(earned) == pytest.approx(one, abs=1e-4) for one in possible)


@pytest.mark.parametrize("compiled", [True, False])
def test_chance_has_openspiels_odds(compiled):
    world, _ = world_of("kuhn_poker", compiled)
    _, returns = play_randomly(world.simulator, [0, 1] * 3000)
    assert 2 * returns.mean() == pytest.approx(0.125, abs=0.06)  # three standard errors
