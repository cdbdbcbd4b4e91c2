"""A training request's defaults that depend on its game or on each other, and the engine's view of it."""

import dataclasses
from typing import Any

from counterplay_api import options
from counterplay_api.errors import InvalidInput, LimitExceeded
from counterplay_api.v1.training_pb2 import TrainRequest
from counterplay_engine.errors import choose
from counterplay_engine.games.game import Game, View
from counterplay_engine.training import judges, loop
from counterplay_engine.training.algorithms import ABLATIONS, NEURAL
from counterplay_engine.training.exact import FIRST_MEMBERS
from counterplay_engine.training.meta_solvers.alpharank import MAX_MEMBERS as MAX_ALPHARANK_MEMBERS
from counterplay_engine.training.settings import NeuralSettings, Settings, check_device

_MEMBERS, _STEPS, _PHASE_STEPS, _FEWEST_PHASES, _PSD_DIVERSITY = 51, 12_800_000, 800_000, 16, 0.03


def _needs_networks(request: TrainRequest) -> str:
    """The option that does, if any."""
    found = [
        name for name in ("steps", "phase_steps", "diversity", "judge_steps") if options.given(request, name)
    ]
    found += [f"algorithm {request.algorithm}"] * (request.algorithm in NEURAL)
    found += [f"ablation {request.ablation}"] * ABLATIONS[request.ablation][1]
    found += [f"device {request.device}"] * request.device.startswith("cuda")
    return found[0] if found else ""


def _complete_neural(request: TrainRequest, game: Game) -> None:
    if game.has(View.MATRIX):
        raise InvalidInput(
            f"{game.name} is a matrix, which needs no networks; use the exact oracle, with members"
        )
    if request.initial != "uniform":
        raise InvalidInput("the ppo oracle starts from uniform play, or from members that you give")
    if request.ablation == "exact_pe" and not game.has(View.SEQUENCE_FORM):
        raise LimitExceeded(f"exact_pe needs the tree, but {game.lacking(View.SEQUENCE_FORM)}")
    request.algorithm = request.algorithm or ABLATIONS[request.ablation][0] or "global_plus"
    if not request.steps and (not request.members or request.algorithm == "mmd"):
        request.steps = _STEPS
    if not request.phase_steps:
        request.phase_steps = min(_PHASE_STEPS, request.steps // _FEWEST_PHASES or _PHASE_STEPS)
    if request.steps and request.steps < 2 * request.phase_steps:
        raise InvalidInput(f"steps = {request.steps:,} is less than two phases; lower phase_steps")
    if request.algorithm == "psd" and not request.HasField("diversity"):
        request.diversity = _PSD_DIVERSITY


def check_names(request: TrainRequest) -> None:
    """The checks that need no game."""
    options.settle(request)
    check_device(request.device)
    judges.named(request.judge, None)
    choose("oracle", request.oracle, dict.fromkeys(("auto", "exact", "ppo")))
    choose("initial member", request.initial or "uniform", FIRST_MEMBERS)
    loop.check(dataclasses.replace(settings(request), algorithm=request.algorithm or "global"))


def complete(request: TrainRequest, game: Game) -> None:
    """Fill in every choice, so that the stored request fixes the run, and refuse what cannot be run."""
    check_names(request)
    reason = _needs_networks(request)
    if request.oracle == "auto":
        request.oracle = "ppo" if reason or not game.has(View.SEQUENCE_FORM) else "exact"
    request.initial = request.initial or ("first" if game.has(View.MATRIX) else "uniform")
    if request.oracle == "ppo":
        _complete_neural(request, game)
    elif reason:
        raise InvalidInput(f"{reason} needs the ppo oracle; drop it, or choose that oracle")
    elif not game.has(View.SEQUENCE_FORM):
        raise game.lacking(View.SEQUENCE_FORM)
    else:
        request.algorithm, request.members = request.algorithm or "global", request.members or _MEMBERS
    if (owner := ABLATIONS[request.ablation][0]) not in ("", request.algorithm):
        raise InvalidInput(f"{request.ablation} is an ablation of {owner}, not of {request.algorithm}")


def _picked(kind: Any, request: TrainRequest, **others: Any) -> dict[str, Any]:
    return {field.name: options.given(request, field.name) for field in dataclasses.fields(kind)} | others


def settings(request: TrainRequest) -> Settings:
    most = (
        MAX_ALPHARANK_MEMBERS
        if request.meta_solver == "alpharank"
        else options.of(TrainRequest)["members"].rule.max
    )
    return Settings(**_picked(Settings, request, members=request.members or int(most)))


def neural_settings(request: TrainRequest) -> NeuralSettings:
    return NeuralSettings(**_picked(NeuralSettings, request, diversity=request.diversity))
