"""Networks for policies that were not trained as networks."""

import torch

from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.training.neural.network import Member, Network
from counterplay_engine.training.neural.simulators.base import Simulator
from counterplay_engine.training.neural.world import World

_WIDTH, _UPDATES, _ROWS, _RATE = 128, 1500, 1024, 1e-2


def _blank(simulator: Simulator, width: int) -> Network:
    generator = torch.Generator(simulator.device).manual_seed(0)
    return Network(simulator.encoding.features, 2, width, simulator.actions, generator)


def _by_seat(network: Network) -> Member:
    first, second = torch.eye(2, device=network.w1.device)
    return network.policy(first), network.policy(second)


def uniform(simulator: Simulator) -> Member:
    policy, _ = _by_seat(_blank(simulator, 1))
    return policy, policy


def fit(world: World, policies: Profile) -> Member:
    """Minimise the cross-entropy, with every information set weighted alike."""
    table, network, device = world.table, _blank(world.simulator, _WIDTH), world.simulator.device
    wanted, generator = table.spread(policies), torch.Generator(device).manual_seed(0)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    for update in range(_UPDATES):
        optimiser.param_groups[0]["lr"] = _RATE * (1 - update / _UPDATES)
        rows = torch.randint(len(wanted), (_ROWS,), generator=generator, device=device)
        seats = (rows >= table.first_count).long()
        scores, _ = network.under(torch.eye(2, device=device))(table.features[rows], seats)
        log_policy = (scores.T + table.masks[rows]).log_softmax(1)
        optimiser.zero_grad()
        torch.autograd.backward(-(wanted[rows] * log_policy).sum() / _ROWS)
        optimiser.step()
    return _by_seat(network)
