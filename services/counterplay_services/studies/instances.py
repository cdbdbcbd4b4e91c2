"""The games of a study: one for each size and seed of each family."""

import itertools
from typing import NamedTuple

from counterplay_api.v1.portfolios_pb2 import RunStudyRequest
from counterplay_engine.games.sources import generators
from counterplay_engine.games.sources import spec as specs


class Instance(NamedTuple):
    game: str
    size: int  # 0 where the study does not sweep it
    seed: int


def instances(family: str, request: RunStudyRequest) -> list[Instance]:
    """The size and seed go to a generator that takes them and was not given them."""
    name, fixed = specs.parse(family)
    open_keys = generators.defaults(name).keys() - fixed.keys() if name in generators.GENERATORS else set()
    sizes = [0]
    if "n" in open_keys:
        sizes = [n for n in request.sizes if name != "rps" or n % 2]  # rps has only odd sizes
    found = []
    for size, seed in itertools.product(sizes, range(request.seeds)):
        swept = {key: str(value) for key, value in (("n", size), ("seed", seed)) if key in open_keys}
        arguments = ",".join(f"{key}={value}" for key, value in (fixed | swept).items())
        found.append(Instance(f"{name}({arguments})" if arguments else name, size, seed))
    return found
