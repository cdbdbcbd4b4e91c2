"""python -m benchmarks.judges prints how far the judges are from exact values, and from a slower PPO."""

import tempfile

import numpy as np

import counterplay
from counterplay.policies import networks
from counterplay_api.v1.common_pb2 import Members
from counterplay_engine.clock import Clock
from counterplay_engine.games.sources import named
from counterplay_engine.training.judges import JUDGES
from counterplay_engine.training.neural import judge
from counterplay_engine.training.neural.play import Roster
from counterplay_engine.training.neural.ppo import Tuning
from counterplay_engine.training.neural.world import one_thread
from counterplay_services.solver import members

# The optimiser settings of Global PSRO's authors: 15 epochs of 2 minibatches. The network is 2 × 128.
AUTHORS = Tuning(
    soap=False, width=128, rate=5e-5, entropy=0.04, clip=0.2, trace=0.95, minibatch=12_000, least_updates=30
)


def calibrate(client: counterplay.Client, name: str) -> None:
    population = client.train(name, steps=3_200_000, phase_steps=400_000).result()
    standard = client.population_exploitability(name, population, judge="standard")
    exact = client.population_exploitability(name, population, mixtures=standard.mixtures).value
    strong = client.population_exploitability(name, population, mixtures=standard.mixtures, judge="strong")
    print(
        f"{name}: PE {population.exploitability}; the judges' mixture {exact:.4f}; {standard}; {strong}",
        flush=True,
    )


def compare(client: counterplay.Client, name: str = "goofspiel(num_cards=13)") -> None:
    snapshot = client.train(name, algorithm="mmd", steps=2_000_000, judge_steps=1000).result().networks
    networks.pack((given := Members()).networks, snapshot)
    with one_thread():
        world = members.open_world(named.load(name, Clock()), "cpu")
        roster, alone = Roster(world.simulator, members.as_networks(given, world)), (np.ones(1), np.ones(1))
        for who, tuning, seed in (
            *(("standard", judge.TUNING, seed) for seed in range(3)),
            ("authors'", AUTHORS, 0),
        ):
            found = judge.exploit(
                roster, alone, JUDGES["standard"], np.random.default_rng(seed), Clock(), tuning
            )
            print(f"{name}, {who} settings, seed {seed}: {found.value:.3f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, counterplay.connect(home=home) as connected:
        compare(connected)
        for game in ("leduc_poker", "goofspiel(num_cards=5)"):
            calibrate(connected, game)
