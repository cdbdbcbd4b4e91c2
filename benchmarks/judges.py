"""python -m benchmarks.judges prints how far the judges are from exact values, and from a slower PPO."""

import tempfile

import counterplay
from counterplay.policies import networks
from counterplay_api.v1.common_pb2 import Members
from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.exploitability import Method, measure
from counterplay_engine.evaluation.judges import STANDARD
from counterplay_engine.games.sources import named
from counterplay_engine.learning.config import PpoConfig
from counterplay_services.solver import members

# The optimiser settings of Global PSRO's authors: 15 epochs of 2 minibatches.
AUTHORS = PpoConfig(
    hidden=(128, 128),
    learning_rate=5e-5,
    entropy=0.04,
    soap=False,
    clip=0.2,
    gae_lambda=0.95,
    minibatch=12_000,
    least_updates=30,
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
    game = named.load(name, Clock())
    policies = members.as_policies(given, game)
    for who, judge, seed in (
        *(("standard", STANDARD, seed) for seed in range(3)),
        ("authors'", STANDARD._replace(ppo=AUTHORS), 0),
    ):
        found = measure(game, policies, Clock(), method=Method(judge=judge, seed=seed))
        print(f"{name}, {who} settings, seed {seed}: {found.value:.3f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, counterplay.connect(home=home) as connected:
        compare(connected)
        for game in ("leduc_poker", "goofspiel(num_cards=5)"):
            calibrate(connected, game)
