"""The path that a GPU takes, run on the CPU. `python -m benchmarks.gpu` checks it on a real one."""

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from counterplay_engine.clock import Clock
from counterplay_engine.learning import graphs, self_play
from counterplay_engine.learning.batches import to_batch
from counterplay_engine.learning.config import PpoConfig, SelfPlayConfig
from counterplay_engine.learning.imitation import uniform_network
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.learning.phase import Phase
from counterplay_engine.learning.ppo import Learner
from counterplay_engine.learning.responses import Responder
from counterplay_engine.learning.rollouts import Recorder, Step, play
from counterplay_engine.learning.self_play import SelfPlay
from counterplay_engine.learning.tasks import CONDITIONS, Task
from counterplay_engine.policies.network import NetworkPolicy
from tests.engine.policy_helpers import CPU, from_vectors, load, openspiel_exploitability
from tests.seeds import any_seed

GOOFSPIEL, DICE = "goofspiel(num_cards=8)", "liars_dice(numdice=2,dice_sides=4)"
GAMES = ["leduc_poker", GOOFSPIEL, "phantom_ttt", DICE]


def simulator_of(name, compacts=False):
    simulator = load(name).new_simulator(CPU)
    simulator.compacts, simulator.precision = compacts, torch.float32
    return simulator


def new_responder(name, budget, seed=0):
    simulator = simulator_of(name)
    learner = Learner(simulator, PpoConfig(), torch.Generator().manual_seed(seed))
    opponents = FrozenPopulation(simulator, [uniform_network(simulator)])
    return Responder(learner, opponents, [Task(0, np.ones(1))], budget, np.random.default_rng(seed), Clock())


def new_self_play(name, seed=0):
    return SelfPlay(simulator_of(name), SelfPlayConfig(), torch.Generator().manual_seed(seed))


class HostReads(TorchFunctionMode):
    """Lists the calls at which a GPU would make the host wait."""

    NAMES = frozenset(
        {"item", "tolist", "numpy", "nonzero", "unique", "__int__", "__float__", "__bool__", "__index__"}
    )

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        if function.__name__ in self.NAMES:
            self.calls.append(function.__name__)
        return function(*arguments, **(keywords or {}))


class Trace(TorchDispatchMode):
    """Lists what a graph would keep: each operation, with its tensors' shapes and its other arguments."""

    def __init__(self):
        super().__init__()
        self.operations = []

    def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
        shown = tree_map_only(torch.Tensor, lambda tensor: tuple(tensor.shape), arguments)
        self.operations.append((function, shown))
        return function(*arguments, **(keywords or {}))


def test_a_read_of_a_value_is_noticed():
    with HostReads() as reads:
        torch.ones(1).item()
        int(torch.ones(1))
    assert reads.calls == ["item", "__int__"]


@pytest.mark.parametrize("name", GAMES)
def test_self_play_reads_only_each_batchs_steps(name):
    learning, batches = new_self_play(name), []
    with HostReads() as reads:
        learning.train(2000, np.random.default_rng(0), Clock(listener=lambda *_: batches.append(None)))
    assert reads.calls == ["__int__"] * len(batches) + ["__bool__"]  # and at last, whether it diverged


@pytest.mark.parametrize("name", GAMES)
def test_a_responder_reads_only_each_batchs_size_and_returns(name):
    responder = new_responder(name, 400)
    with HostReads() as reads:
        outcomes = list(responder.train())
    assert reads.calls == ["tolist", "numpy"] * len(outcomes) + ["__bool__"]


@pytest.mark.parametrize("name", GAMES)
def test_each_call_of_a_graph_is_the_same_work(name, monkeypatch):
    run, traces = graphs._Graph.run, {}

    def traced(graph, function, inputs):
        def tracing(*places):
            with Trace() as trace:
                output = function(*places)
            traces.setdefault(graph, []).append(trace.operations)
            return output

        return run(graph, tracing, inputs)

    monkeypatch.setattr(graphs._Graph, "run", traced)
    new_self_play(name).train(1200, np.random.default_rng(0), Clock())
    next(new_responder(name, 400).train())
    assert sum(len(calls) > 1 for calls in traces.values()) >= 5  # self-play's three, and PPO's two
    for first, *others in traces.values():
        assert all(other == first for other in others)


def without_padding(step):
    rows = step.counts.nonzero()[:, 0]
    fields = {name: value for name, value in step._asdict().items() if name not in ("turn", "rows", "logits")}
    kept = {name: None if value is None else value[rows] for name, value in fields.items()}
    return Step(step.turn, rows, logits=step.logits[:, rows], **kept)


def padded_and_compact(name):
    """Two alike learners, each with a record of the same episodes."""
    records = []
    for compacts in (False, True):
        simulator, generator = simulator_of(name), torch.Generator().manual_seed(0)
        learner = Learner(simulator, PpoConfig(soap=False, minibatch=256), generator)
        seats, conditions = np.arange(1024 // simulator.group) % 2, torch.eye(2, CONDITIONS)
        tasks = torch.from_numpy(seats.repeat(simulator.group))
        recorder = Recorder(simulator, learner.frozen(conditions), tasks, generator, exploration=0.25)
        opponent = Recorder(simulator, learner.frozen(conditions), tasks, generator)
        rollout = play(simulator, seats, (recorder, opponent), generator)
        if compacts:
            simulator.compacts, recorder.steps = True, [without_padding(step) for step in recorder.steps]
        records.append((learner, recorder, rollout, conditions))
    return records


@pytest.mark.parametrize("name", GAMES)
def test_padding_changes_no_update(name):
    results = []
    for learner, recorder, rollout, conditions in padded_and_compact(name):
        phase = Phase(learner, 10**6, np.random.default_rng(0), Clock())
        phase.learn(recorder, rollout, conditions, 1e-3)
        results.append((phase.steps, learner.save()))
    (padded_steps, padded), (compact_steps, compact) = results
    assert padded_steps == compact_steps
    assert padded["w1.step"] == compact["w1.step"]  # the number of updates
    torch.testing.assert_close(padded, compact, atol=2e-4, rtol=0)


@pytest.mark.parametrize("name", GAMES)
def test_packing_changes_no_gradient_of_self_play(name):
    gradients = []
    for learner, recorder, rollout, conditions in padded_and_compact(name):
        simulator = learner.simulator
        descent = self_play._MirrorDescent(simulator, learner.config, 0.25, torch.Generator().manual_seed(0))
        batch = to_batch(simulator, recorder.steps, rollout, 0.3, packed=simulator.compacts)
        loss = descent._loss(batch, conditions, torch.ones(()), None)
        gradients.append(torch.autograd.grad(loss, descent.network.network.layers[-1]))
    assert gradients[0][0].abs().max() > 1e-3
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


# Uniform play earns about 0. A best response earns 2.09 in Leduc's first seat, and about 0.9 in Goofspiel.
@pytest.mark.parametrize(("name", "enough"), [("leduc_poker", 1.0), (GOOFSPIEL, 0.5)])
@any_seed
def test_a_responder_learns(name, enough, seed):
    responder = new_responder(name, 60_000, seed)
    simulator, generator = responder.simulator, responder.generator
    list(responder.train())
    (network,), zeros = responder.networks(), np.zeros(8192 // simulator.group, np.int64)
    response = FrozenPopulation(simulator, [NetworkPolicy(network, network)])
    returns = response.meet(zeros, responder.opponents, zeros, zeros, generator)
    assert returns.mean() * simulator.units.scale > enough


@any_seed
def test_self_play_learns_within_its_budget_as_its_batches_grow(seed, monkeypatch):
    monkeypatch.setattr(self_play, "_STEPS_PER_SCALE", 25_000)
    game, learning, rng = load("kuhn_poker"), new_self_play("kuhn_poker", seed), np.random.default_rng(seed)
    updates = []
    for _ in range(2):
        assert 95_000 < learning.train(100_000, rng, Clock()) <= 100_000
        updates.append(int(learning.save()["learner.w1.step"]))
    assert updates[1] - updates[0] < 0.75 * updates[0]
    policy = from_vectors(game, learning.snapshot().tabulate(game).policies)
    assert openspiel_exploitability("kuhn_poker", policy) < 0.1  # uniform play gives 0.458
