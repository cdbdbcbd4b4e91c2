"""The registry of algorithms. Each is listed with its ablations, of which "none" is the algorithm itself."""

from collections.abc import Mapping
from typing import Any

from counterplay_engine.errors import InputError, choose
from counterplay_engine.training.algorithms import global_plus, global_psro
from counterplay_engine.training.algorithms.anytime import AnytimePsro
from counterplay_engine.training.algorithms.base import Algorithm
from counterplay_engine.training.algorithms.mmd import MagneticMirrorDescent
from counterplay_engine.training.algorithms.neupl import NeuPl
from counterplay_engine.training.algorithms.psro import PSD_PSRO, Psro
from counterplay_engine.training.oracles.base import LearningOracle, Oracle

# Those that work with any oracle.
GENERAL: dict[str, Mapping[str, Algorithm[Oracle[Any]]]] = {
    "global": {"none": global_psro.GlobalPsro(), **global_psro.ABLATIONS},
    "psro": {"none": Psro()},
    "anytime": {"none": AnytimePsro()},
}

# Those, and the ones that need an oracle that learns.
ALGORITHMS: dict[str, Mapping[str, Algorithm[LearningOracle[Any]]]] = {
    **GENERAL,
    "global": {**GENERAL["global"], **global_psro.ESTIMATION_ABLATIONS},
    "global_plus": {"none": global_plus.GlobalPlus(), **global_plus.ABLATIONS},
    "psd": {"none": PSD_PSRO},
    "neupl": {"none": NeuPl()},
    "mmd": {"none": MagneticMirrorDescent()},
}


def owner_of(ablation: str) -> str | None:
    """The algorithm that this is an ablation of, or None for "none"."""
    owners = {name: algorithm for algorithm, variants in ALGORITHMS.items() for name in variants}
    return choose("ablation", ablation, {**owners, "none": None})


def find(algorithm: str, ablation: str) -> Algorithm[LearningOracle[Any]]:
    variants, owner = choose("algorithm", algorithm, ALGORITHMS), owner_of(ablation)
    if ablation not in variants:
        raise InputError(f"{ablation} is an ablation of {owner}, not of {algorithm}")
    return variants[ablation]


def needs_learning(algorithm: str, ablation: str) -> str | None:
    """The one of these two that does, in words, if either."""
    find(algorithm, ablation)
    if algorithm not in GENERAL:
        return f"algorithm {algorithm}"
    return None if ablation in GENERAL[algorithm] else f"ablation {ablation}"


def find_general(algorithm: str, ablation: str) -> Algorithm[Oracle[Any]]:
    if reason := needs_learning(algorithm, ablation):
        raise InputError(f"{reason} needs the ppo oracle; drop it, or choose that oracle")
    return GENERAL[algorithm][ablation]
