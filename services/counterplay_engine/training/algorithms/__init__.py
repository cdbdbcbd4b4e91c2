"""Expansion rules: each says which members a round of the PSRO loop adds."""

from counterplay_engine.training.algorithms.anytime import anytime
from counterplay_engine.training.algorithms.global_psro import global_psro
from counterplay_engine.training.algorithms.psro import psro
from counterplay_engine.training.algorithms.round import Expansion

ALGORITHMS: dict[str, Expansion] = {
    "global": global_psro,
    "psro": psro,
    "anytime": anytime,
}
