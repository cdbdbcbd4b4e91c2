"""Learning one seat's best response, by soft policy iteration.

A critic that sees the whole state values every action at each decision. The responder's network is fitted to
those values from its own observations, so it learns their mean over whatever is hidden from it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from counterplay_engine.clock import Clock
from counterplay_engine.evaluation.critics import CODE_SIZE, Payoffs, critic_for, member_codes
from counterplay_engine.evaluation.judges import Judge
from counterplay_engine.evaluation.opposition import Opposition
from counterplay_engine.evaluation.regression import Regression
from counterplay_engine.evaluation.responders import Memory, Responder, acting_rows, expected, input_size
from counterplay_engine.games.simulators.base import Episodes, Simulator
from counterplay_engine.games.simulators.tensors import draw, pick, scatter
from counterplay_engine.kernel import Floats, Ints
from counterplay_engine.learning.opponents import FrozenPopulation
from counterplay_engine.learning.rollouts import allot, generator_from, per_episode
from counterplay_engine.named_arrays import Arrays, nest, unnest

_SMALLEST_MINIBATCH, _LARGEST_MINIBATCH = 512, 1024  # in decisions
_WANTED_UPDATES, _UPDATES_PER_BATCH = 1500, 4
_FEWEST_BATCHES = 40  # so that a small budget still gives enough updates to learn from
_FIRST_EPISODES = 16  # they show how long an episode is
_VALUES_RATE, _PREDICTOR_RATE, _CRITIC_RATE = 5e-3, 1e-2, 1e-2
_STEADY_SHARE, _FINAL_RATE = (
    1 / 3,
    0.02,
)  # the rates hold for that share of a budget, and then fall to this share
_FIRST_TEMPERATURE, _LAST_TEMPERATURE = 0.08, 0.01  # of the softmax, in units of a typical return
# The share of uniform play gives an episode about this many random moves, up to the most.
_RANDOM_MOVES, _MOST_EXPLORATION = 0.4, 0.15
_TRACE_DECAY = 0.7  # the lambda of Retrace (Munos et al., 2016)
_LEVEL_WEIGHT = (
    0.3  # of the values' common level, which serves only to cancel the luck of the opponent's draw
)
_MOST_PAIRED_ACTIONS = 32  # pairs of more actions would make the last layer the slowest by far
_LEAST_RETURN_SIZE = 0.01  # keeps the targets finite when every episode is drawn


class _Replies(NamedTuple):
    """What the opponent did at the same moment."""

    actions: Tensor
    chances: Tensor


class _Choices(NamedTuple):
    """The responder's decisions at one turn, in n of the episodes."""

    rows: Tensor
    inputs: Tensor
    policy: Tensor  # (n, actions): the softmax of its network's values
    behaviour: Tensor  # the same with exploration, from which it drew
    actions: Tensor
    replies: _Replies
    values: Tensor  # (n, actions), by the critic
    luck: Tensor  # (n, actions): the part of those that is owed to the opponent's draw, whose mean is 0
    critic_inputs: Tensor


class _Turn(NamedTuple):
    choices: _Choices | None
    rewards: Tensor  # (episodes,)
    over: Tensor


class _Examples(NamedTuple):
    """What the two networks learn from n decisions."""

    inputs: Tensor
    behaviour: Tensor
    replies: Tensor
    reply_chances: Tensor
    targets: Tensor  # (n, actions)
    critic_inputs: Tensor
    actions: Tensor
    rewards: Tensor  # of that very step
    later: Tensor  # an estimate of what the policy earns after it
    over: Tensor


class Batch(NamedTuple):
    done: float  # the share of the budget that is spent
    members: Ints  # the opponent in each group of episodes
    values: Floats  # an estimate of what the policy earns in each group, in units of a typical return


def _after(pairs: Tensor, replies: Tensor) -> Tensor:
    """From (n, the opponent's actions, own actions), each decision's row for the reply that was made."""
    return pairs.take_along_dim(replies[:, None, None], 1)[:, 0]


def _begins_simultaneously(sample: Episodes) -> bool:
    turns = sample.turns()
    return bool(turns) and all(turn.active is None or bool(turn.active.all()) for turn in turns)


def _examples(turns: list[_Turn], correction: float) -> tuple[_Examples | None, Tensor]:
    """Also gives each episode's value, with much of the luck of both players' draws taken out."""
    value, examples = torch.zeros_like(turns[0].rewards), []
    for choices, rewards, over in reversed(turns):
        later, value = value, value + rewards
        if choices is None:
            continue
        rows, taken = choices.rows, choices.actions[:, None]
        surprise = pick(value, rows)[:, None] - choices.values.gather(1, taken)
        chance = choices.behaviour.gather(1, taken)
        carried = _TRACE_DECAY * (choices.policy.gather(1, taken) / chance).clamp(max=1)
        value[rows] = (choices.policy * (choices.values - choices.luck)).sum(1) + (carried * surprise)[:, 0]
        targets = choices.values.scatter_add(1, taken, correction * surprise / chance)
        outcome = (pick(tensor, rows) for tensor in (rewards, later, over))
        examples.append(
            _Examples(
                choices.inputs,
                choices.behaviour,
                *choices.replies,
                targets,
                choices.critic_inputs,
                choices.actions,
                *outcome,
            )
        )
    return (_Examples(*map(torch.cat, zip(*examples, strict=True))) if examples else None), value


class ResponseLearner:
    """It lives on, so each response starts from the last."""

    def __init__(self, simulator: Simulator, seat: int, judge: Judge, rng: np.random.Generator) -> None:
        self.simulator, self.seat = simulator, seat
        generator = generator_from(rng, simulator.device)
        # The networks' shapes follow from this episode, so it is the same for every seed.
        fixed = torch.Generator(simulator.device).manual_seed(0)
        sample = simulator.start(torch.full((1,), seat, device=simulator.device), fixed)
        self._critic_kind = critic_for(simulator, sample, judge)
        inputs, outputs = self._critic_kind.shape(simulator, sample)
        widths, actions = [input_size(simulator), *judge.hidden], simulator.actions
        paired = actions <= _MOST_PAIRED_ACTIONS and _begins_simultaneously(sample)
        self._values = Regression([*widths, actions**2 if paired else actions], generator)
        self._predictor = Regression([*widths, actions], generator) if paired else None
        self._critic = Regression([inputs + CODE_SIZE, *judge.hidden, outputs], generator)
        self._payoffs = Payoffs(simulator, seat)
        self.steps, self._episodes, self._squared_returns = 0, 0, 0.0

    @property
    def steps_per_episode(self) -> float:
        return max(self.steps / max(self._episodes, 1), 1.0)

    @property
    def _return_size(self) -> float:
        return max(float(np.sqrt(self._squared_returns / max(self._episodes, 1))), _LEAST_RETURN_SIZE)

    def responder(self) -> Responder:
        return Responder(self._values.snapshot(), self._predictor.snapshot() if self._predictor else None)

    @torch.no_grad()
    def _play(
        self, population: FrozenPopulation, members: Ints, temperature: float, rng: np.random.Generator
    ) -> list[_Turn]:
        simulator, generator = self.simulator, generator_from(rng, self.simulator.device)
        opposition = Opposition(population, members, 1 - self.seat, rng)
        episodes = simulator.start(per_episode(simulator, np.full_like(members, self.seat)), generator)
        codes = pick(member_codes(len(population), simulator.device), per_episode(simulator, members))
        critic = self._critic_kind(simulator, self._critic.network, codes, self._payoffs)
        responder = Responder(self._values.network, self._predictor.network if self._predictor else None)
        exploration = min(_RANDOM_MOVES / self.steps_per_episode, _MOST_EXPLORATION)
        count, over = len(codes), episodes.over()
        memory, log = Memory(simulator, count), [_Turn(None, codes.new_zeros(count), over)]
        while turns := episodes.turns():
            replies, chances = opposition.reply(turns[1])
            critic.watch(turns, replies)
            rows, choices = acting_rows(turns[0], count), None
            if len(rows):
                features, masks = simulator.observe(turns[0], rows)
                legal, inputs = masks == 0, memory.inputs(features, rows)
                scores, pairs = responder.appraise(inputs)
                # A softmax is far quicker down a column than along a short row.
                policy = ((scores + masks) / temperature).T.contiguous().softmax(0).T
                behaviour = policy.lerp(legal / legal.sum(1, keepdim=True), exploration)
                actions = draw(behaviour.T.cumsum(0), generator)
                memory.note(features, actions, rows)
                values = critic.action_values(episodes, rows, legal, replies)
                episodes.step([scatter(actions, rows, count), replies])
                if self._predictor and chances is not None:
                    reply = _Replies(pick(replies, rows), pick(chances, rows))
                else:  # as if the opponent had one action
                    reply = _Replies(torch.zeros_like(actions), torch.ones_like(scores[:, :1]))
                luck = self._return_size * (_after(pairs, reply.actions) - expected(pairs, reply.chances))
                critic_inputs = critic.inputs_after(episodes, rows)
                choices = _Choices(
                    rows, inputs, policy, behaviour, actions, reply, values, luck, critic_inputs
                )
            else:
                episodes.step([torch.zeros_like(replies), replies])
            was_over, over = over, episodes.over()
            log.append(_Turn(choices, self._payoffs.of_last_step(episodes, over & ~was_over), over))
        return log

    def _learn_from(self, part: _Examples, rate: float) -> None:
        pairs = self._values.network(part.inputs).unflatten(1, (-1, self.simulator.actions))
        errors = _after(pairs, part.replies) - part.targets / self._return_size
        # A choice rests on the differences between actions, which carry far less of the hidden state's noise.
        level = (part.behaviour * errors).sum(1, keepdim=True)
        loss = (part.behaviour * (errors - level).square()).sum(1).mean()
        if self._predictor:
            loss = loss + _LEVEL_WEIGHT * level.square().mean()
            surprise = cross_entropy(self._predictor.network(part.inputs), part.reply_chances)
            self._predictor.descend(surprise, rate * _PREDICTOR_RATE)
        self._values.descend(loss, rate * _VALUES_RATE)
        outputs = self._critic.network(part.critic_inputs)
        errors = self._critic_kind.errors(outputs, part.actions, part.rewards, part.later, part.over)
        self._critic.descend(errors.square().mean(), rate * _CRITIC_RATE)

    def _update(self, examples: _Examples, minibatch: float, rate: float, rng: np.random.Generator) -> None:
        order = torch.from_numpy(rng.permutation(len(examples.actions))).to(self.simulator.device)
        for rows in order.chunk(max(round(len(order) / minibatch), 1)):
            self._learn_from(_Examples(*(pick(tensor, rows) for tensor in examples)), rate)

    def train(
        self,
        population: FrozenPopulation,
        mixture: Floats,
        steps: int,
        rng: np.random.Generator,
        clock: Clock,
    ) -> Iterator[Batch]:
        """Each batch meets `mixture` as it is at that moment, so the caller may change it in between."""
        simulator, start, done = self.simulator, self.steps, 0.0
        minibatch = min(max(steps / _WANTED_UPDATES, _SMALLEST_MINIBATCH), _LARGEST_MINIBATCH)
        while done < 1:
            episodes = min(_UPDATES_PER_BATCH * minibatch, steps / _FEWEST_BATCHES) / self.steps_per_episode
            episodes = min(episodes, simulator.batch if self._episodes else _FIRST_EPISODES)
            members = allot(mixture, max(round(episodes / simulator.group), 1), rng)
            temperature = _FIRST_TEMPERATURE * (_LAST_TEMPERATURE / _FIRST_TEMPERATURE) ** done
            turns = self._play(population, members, temperature, rng)
            examples, values = _examples(turns, self._critic_kind.correction)
            self._squared_returns += float(
                torch.stack([turn.rewards for turn in turns]).sum(0).square().sum()
            )
            self._episodes += len(values)
            # An episode counts as a step at the least, so that this ends even if the responder never moves.
            self.steps += max(len(examples.actions) if examples else 0, len(values))
            if examples:
                rate = min(_FINAL_RATE + (1 - done) / (1 - _STEADY_SHARE), 1.0)
                self._update(examples, minibatch, rate, rng)
            done = (self.steps - start) / steps
            clock.expired(note=f"a judge has trained for {self.steps:,} steps in seat {self.seat + 1}")
            by_group = values.view(len(members), -1).mean(1).cpu().numpy().astype(float)
            yield Batch(min(done, 1.0), members, by_group / self._return_size)

    def _parts(self) -> dict[str, Regression]:
        parts = {"values": self._values, "critic": self._critic}
        return parts | ({"predictor": self._predictor} if self._predictor else {})

    def save(self) -> Arrays:
        arrays: Arrays = {"counts": np.array([self.steps, self._episodes, self._squared_returns], float)}
        for name, part in self._parts().items():
            arrays |= nest(name, part.save())
        return arrays

    def restore(self, arrays: Arrays) -> None:
        """Networks of another shape, as another judge leaves, start afresh."""
        steps, episodes, self._squared_returns = arrays["counts"].tolist()
        self.steps, self._episodes = int(steps), int(episodes)
        for name, part in self._parts().items():
            if part.fits(saved := unnest(name, arrays)):
                part.restore(saved)
