"""Expansion rules: each says which members a round of the PSRO loop adds."""

from counterplay_engine.training.algorithms.anytime import anytime
from counterplay_engine.training.algorithms.global_plus import global_plus
from counterplay_engine.training.algorithms.global_psro import global_psro
from counterplay_engine.training.algorithms.mmd import mmd
from counterplay_engine.training.algorithms.neupl import neupl
from counterplay_engine.training.algorithms.psro import psro
from counterplay_engine.training.algorithms.round import Expansion

# These need networks. PSD-PSRO is PSRO whose responder earns a bonus for diversity.
NEURAL: dict[str, Expansion] = {"global_plus": global_plus, "psd": psro, "neupl": neupl, "mmd": mmd}
ALGORITHMS: dict[str, Expansion] = {"global": global_psro, "psro": psro, "anytime": anytime, **NEURAL}

# Each ablation, with its algorithm and whether it needs networks.
ABLATIONS = {
    "none": ("", False),
    "exploitation_only": ("global", False),
    "random_selection": ("global", False),
    "neighbour_search": ("global", False),
    "no_regularisation": ("global", True),
    "exact_pe": ("global", True),
    "no_averaging": ("global_plus", True),
    "no_exploration": ("global_plus", True),
    "no_magnet": ("global_plus", True),
    "no_soap": ("global_plus", True),
    "no_response": ("global_plus", True),
}
