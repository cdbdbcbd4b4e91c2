"""Networks for policies that were not trained as networks."""

import torch

from counterplay_engine.errors import InputError
from counterplay_engine.games.game import Game, View
from counterplay_engine.games.sequence_form.form import Profile
from counterplay_engine.games.simulators.base import Simulator
from counterplay_engine.games.simulators.encoding import Reads
from counterplay_engine.games.simulators.infosets import InfosetTable
from counterplay_engine.learning.actor_critic import ActorCritic
from counterplay_engine.policies.base import Policy
from counterplay_engine.policies.network import NetworkPolicy, OwnEncodingPolicy
from counterplay_engine.policies.tabular import UniformPolicy

# Enough to fit Leduc's equilibrium closely in a few seconds.
_HIDDEN, _UPDATES, _MINIBATCH, _LEARNING_RATE = (128, 128), 1500, 1024, 1e-2


def _blank(features: int, hidden: tuple[int, ...], actions: int, device: torch.device) -> ActorCritic:
    """Its condition is the seat, one-hot."""
    return ActorCritic.fresh(features, 2, hidden, actions, torch.Generator(device).manual_seed(0))


def uniform_network(simulator: Simulator) -> NetworkPolicy:
    blank = _blank(simulator.encoding.features, (1, 1), simulator.actions, simulator.device)
    network = blank.actor(torch.eye(2, device=simulator.device)[0])
    return NetworkPolicy(network, network)


def _fit(table: InfosetTable, policies: Profile) -> NetworkPolicy:
    """Minimise the cross-entropy, with every information set weighted alike."""
    device = table.device
    network = _blank(table.encoding.features, _HIDDEN, table.actions, device)
    wanted, conditions = table.lay_out(policies) * (table.masks == 0), torch.eye(2, device=device)
    generator = torch.Generator(device).manual_seed(0)
    optimiser = torch.optim.Adam(network.named().values(), fused=True)
    for update in range(_UPDATES):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - update / _UPDATES)
        rows = torch.randint(len(wanted), (_MINIBATCH,), generator=generator, device=device)
        logits, _ = network.under(conditions)(table.features[rows], (rows >= table.first_count).long())
        log_policy = (logits.T + table.masks[rows]).log_softmax(1)
        optimiser.zero_grad()
        torch.autograd.backward(-(wanted[rows] * log_policy).sum() / _MINIBATCH)
        optimiser.step()
    return NetworkPolicy(network.actor(conditions[0]), network.actor(conditions[1]))


def as_network(policy: Policy, game: Game, device: torch.device) -> NetworkPolicy:
    """A network is taken as it is. Any other policy gets the network that fits it best."""
    if isinstance(policy, NetworkPolicy):
        return policy.on(device)
    if isinstance(policy, UniformPolicy):
        return uniform_network(game.simulator(device))
    if isinstance(policy, OwnEncodingPolicy):
        raise InputError(
            f"the ppo oracle's networks all see {game.name} alike, and this one has other tensors or another "
            f"projection; copy those of a trained member"
        )
    game.require(View.SEQUENCE_FORM)
    table = game.simulator(device, Reads.KEYS).table
    assert table is not None
    return _fit(table, policy.tabulate(game, device).policies)
