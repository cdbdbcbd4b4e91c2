"""Checking what a caller passes, such as a result or a saved file, against the game of the call."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from counterplay import sources
from counterplay.games import Game
from counterplay.policies import encoding as policies
from counterplay.policies import files as policy_files
from counterplay.policies.networks import Mixture
from counterplay.presentation.output import Presentable
from counterplay.results.decoding import load
from counterplay.results.equilibrium import Equilibrium
from counterplay.results.population import Population
from counterplay.results.portfolio import Portfolio
from counterplay_api import arrays
from counterplay_api.errors import InvalidInput
from counterplay_api.v1 import portfolios_pb2

_TAKE_POLICIES = ("search", "population", "population_mixtures")


def is_openspiel(source: Any) -> bool:
    return hasattr(source, "new_initial_state")


def is_array(source: Any) -> bool:
    is_other = isinstance(source, str | os.PathLike | Game | Presentable)
    return not (is_other or is_openspiel(source) or sources.is_frame(source))


def opened(value: Any) -> Any:
    """The result in a saved file, or any other value as it is."""
    return load(os.path.expanduser(value)) if sources.is_saved_result(value) else value


def played_by(game: Game, policy: Any) -> Any:
    """The policy of a result or in a file, or any other policy as it is."""
    if sources.is_path(policy):
        return policy_files.read(game, policy)
    if isinstance(policy, Population) and policy.policy is None:
        return policy.to_openspiel()  # a mixture of networks, which the services check against the game
    if isinstance(policy, Equilibrium | Population):
        if not policy.game.is_like(game):
            raise InvalidInput(
                f"this result is from {policy.game.name}, which is not the {game.name} given here"
            )
        return policy.strategies if isinstance(policy, Equilibrium) else policy.policy
    if isinstance(policy, Presentable):
        raise InvalidInput(
            f"this result's kind is {type(policy).__name__}, which has no policy for both seats; give an "
            "Equilibrium or a Population"
        )
    return policy


def for_game(game: Game, members: Any, same_payoffs: bool = False) -> Any:
    """The members, which may be in a saved file. A Population must be one whose policies fit the game."""
    members = opened(members)
    if not isinstance(members, Population):
        return members
    own = members.game
    if same_payoffs and own.kind == game.kind == "matrix":  # its payoff table will stand for the game
        fits = np.array_equal(own.payoffs, game.payoffs)
    elif same_payoffs:
        fits = own.name == game.name
    else:  # networks play any game with their observations, which the services check
        fits = bool(members.networks) or own.is_like(game)
    if not fits:
        raise InvalidInput(
            f"the population was trained in {own.name}, which is not the {game.name} given here"
        )
    return members


def mixture_weights(mixture: Mixture, options: Mapping[str, Any]) -> list[Any]:
    if options.get("mixtures") is not None:
        raise InvalidInput(
            "this policy is a mixture with weights of its own; drop `mixtures`, or give its networks to "
            "`population_exploitability`"
        )
    if set(mixture.weights) != {0, 1}:
        raise InvalidInput(
            f"exploitability needs both seats, but this policy plays only {list(mixture.weights)}"
        )
    return [mixture.weights[0], mixture.weights[1]]


def put_population(request: portfolios_pb2.ConstructRequest, game: Game, population: Any) -> None:
    """Send each form of it that there is. The services choose between its policies and its payoff table."""
    population = for_game(game, population, same_payoffs=game.kind != "tree")
    # A native game's policies are large, so they go only to a method that is known to read them.
    if game.kind == "tree" or (game.kind == "native" and request.options.method in _TAKE_POLICIES):
        seat = 0 if request.options.player == 1 else 1
        arrays.put(request.population, policies.vectors(game, population, seat, "the population"))
    elif not isinstance(population, Population):
        raise InvalidInput(f"in {game.name}, only a trained Population can be compressed")
    # A population from a tree with other payoffs still has policies for this one, but its table does not hold.
    if isinstance(population, Population) and (game.kind != "tree" or population.game.name == game.name):
        arrays.put(request.population_payoffs, population.payoffs)
        request.empirical = population.table_episodes > 0


def put_portfolio(request: portfolios_pb2.EvaluateRequest, game: Game, portfolio: Portfolio) -> None:
    """One from another game, or for the other player, travels with its labels, by which it is matched."""
    if not request.HasField("player"):
        request.player = portfolio.player
    if request.player == portfolio.player and portfolio.game.is_like(game):
        arrays.put(request.strategies, portfolio.strategies)
    else:
        sources.put_text(request.file, "portfolio.json", json.dumps(portfolio.to_dict()))
