"""Format 1 stored phantom tic-tac-toe and the larger Liar's Dice as `large` games. That data must still work."""

import shutil
from pathlib import Path

import numpy as np
import pyspiel
import pytest

import counterplay

SAMPLES = Path(__file__).parent / "1" / "before_native"
DICE = "liars_dice(dice_sides=9)"


def test_a_run_goes_on_and_its_game_loads_as_native(tmp_path):
    with counterplay.connect(home=shutil.copytree(SAMPLES / "runs", tmp_path / "runs")) as client:
        (job,) = client.jobs()
        before = job.result()
        assert (before.game.kind, client.game(DICE).kind) == ("large", "native")
        after = job.resume(steps=4000).result()
        assert len(after.networks) > len(before.networks)
        assert np.array_equal(after.payoffs[:3, :3], before.payoffs)
        exact = client.exploitability(DICE, before.networks[0])  # the first member plays uniformly
        assert exact == pytest.approx(client.exploitability(DICE, "uniform"), abs=1e-6)


def test_a_saved_population_plays_and_is_compressed(local):
    population = counterplay.load(SAMPLES / "phantom_ttt.safetensors")
    state = pyspiel.load_game("phantom_ttt").new_initial_state()
    assert sum(population.to_openspiel().action_probabilities(state).values()) == pytest.approx(1)
    assert local.portfolio(population, 2).kind == "empirical"
