import numpy as np
import pytest

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.response import best_response, response_value
from counterplay_engine.evaluation import sparse_response
from counterplay_engine.evaluation.hull import Hull
from counterplay_engine.games.sources import named


@pytest.mark.parametrize("dense", [0, 1, 2])
@pytest.mark.parametrize("seat", [0, 1])
def test_it_finds_the_optimum_that_full_passes_find(monkeypatch, seat, dense):
    form, rng = named.load("dark_hex(num_rows=2,num_cols=3)", Clock()).form, np.random.default_rng(dense)
    own, responder = form.treeplexes[seat], form.treeplexes[1 - seat]
    plans = [best_response(own, rng.normal(size=own.sequences)) for _ in range(8)]
    for member in range(dense):  # the last is the candidate
        plans[-1 - 3 * member] = own.plan(own.policy(rng.random(own.sequences)))
    gradients = [form.gradient(1 - seat, plan) for plan in plans]

    def optima():
        hull = Hull(responder)
        hull.extend(gradients[:3])
        hull.extend(gradients[3:-1])
        return (
            hull.optimum,
            hull.optimum_with(gradients[-1], -np.inf),
            hull.optimum_with(gradients[0], -np.inf),
        )

    wanted = optima()
    monkeypatch.setattr(sparse_response, "_FEWEST_SEQUENCES", 0)
    found = optima()
    assert [each.guarantee for each in found] == pytest.approx([each.guarantee for each in wanted], abs=1e-8)
    assert -response_value(form, 1 - seat, found[1].mixture @ plans) == pytest.approx(found[1].guarantee)
