"""The default training run, for code that needs a good population and has no choices to make."""

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.population import Population
from counterplay_engine.games.game import Game
from counterplay_engine.training.exact import ExactOracle
from counterplay_engine.training.loop import Run
from counterplay_engine.training.settings import Settings


def default_population(game: Game, seed: int, clock: Clock) -> Population:
    """Exact Global PSRO from uniform play. When time runs out, it is the population so far."""
    oracle = ExactOracle(game.form, [game.form.uniform()])
    for _ in Run(oracle, Settings("global", "nash", 51, 16, seed, None, "none"), game.units).rounds():
        if clock.expired(note="training a population"):
            break
    return oracle.population
