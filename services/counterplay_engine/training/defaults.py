"""The default training run, for code that needs a good population and has no choices to make."""

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.population import Population
from counterplay_engine.games.game import Game
from counterplay_engine.training.runs import ExactRun
from counterplay_engine.training.settings import Settings


def default_population(game: Game, seed: int, clock: Clock) -> Population:
    """Exact Global PSRO from uniform play. When time runs out, it is the population so far."""
    run = ExactRun(game, Settings(seed=seed))
    for _ in run.rounds():
        if clock.expired(note="training a population"):
            break
    return run.oracle.plans
