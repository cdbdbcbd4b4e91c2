"""Each test runs embedded and against real processes."""

import numpy as np
import pytest

import counterplay

RUNS = {
    "exact": {"members": 81},
    "ppo": {"algorithm": "global", "steps": 400_000, "phase_steps": 40_000},
    "self-play": {"steps": 400_000, "phase_steps": 40_000},
}


def course(population):
    return [(point.members, point.steps, point.exploitability) for point in population.curve]


def test_watch_gives_every_point(client):
    job = client.train("leduc_poker", members=21)
    assert tuple(job.watch()) == job.result().curve == tuple(client.job(job.id).watch())
    assert job.state == "succeeded"


@pytest.mark.parametrize("options", RUNS.values(), ids=RUNS)
def test_a_cancelled_run_resumes_to_the_same_result(client, local, options):
    job = client.train("leduc_poker", **options)
    next(point for point in job.watch() if point.members > 1)
    with pytest.raises(counterplay.JobStopped, match="cancelled"):
        job.cancel().result()
    assert course(job.resume().result()) == course(local.train("leduc_poker", **options).result())


def test_a_finished_run_is_extended(client):
    job = client.train("leduc_poker", members=11)
    job.result()
    assert course(job.resume(members=21).result()) == course(client.train("leduc_poker", members=21).result())


def test_a_large_game_is_extended_by_steps(client):
    options = {"phase_steps": 4000, "judge_steps": 4000, "table_episodes": 32}
    job = client.train("goofspiel(num_cards=8)", steps=16_000, **options)
    before, after = job.result(), job.resume(steps=32_000).result()
    assert (len(before.networks), len(after.networks)) == (5, 9)
    assert np.array_equal(after.payoffs[:5, :5], before.payoffs)


def test_training_is_followed_by_compression(client):
    on_table = client.train("kuhn_poker", members=9, portfolio={"k": 2, "method": "optimal"})
    assert on_table.follower.result().cost == pytest.approx(
        client.portfolio(on_table.result().payoffs, 2).cost
    )
    in_tree = client.train("kuhn_poker", members=9, portfolio=2).follower.result()
    assert (in_tree.method, in_tree.strategies.shape) == ("population_mixtures", (2, 12))
    assert in_tree.cost == pytest.approx(client.evaluate("kuhn_poker", in_tree).cost, abs=1e-3)


def test_a_request_id_makes_one_job(client):
    assert len({client.train("rps", members=3, request_id="once").id for _ in range(3)}) == 1


def test_paging_and_deleting(client):
    jobs = [client.solve(f"random(seed={seed})", wait=False) for seed in range(5)]
    assert [job.id for job in client.jobs(limit=5, page_size=2)] == [job.id for job in reversed(jobs)]
    jobs[-1].delete()
    assert client.jobs(limit=1)[0].id == jobs[-2].id
    with pytest.raises(counterplay.NotFound):
        jobs[-1].result()


def test_a_wait_can_time_out_and_a_search_reports_progress(client):
    job = client.portfolio("random(n=60)", 12, method="pure", wait=False)
    assert next(update for update in job.watch() if "subsets" in update.note).state == "running"
    with pytest.raises(counterplay.Timeout):
        job.result(timeout=0.01)
    assert job.cancel().state == "cancelled"


def test_a_portfolio_study(client, tmp_path):
    study = client.study(
        games=["random"], sizes=[5, 6], k=[2], methods=["optimal", "gct(gradients=200)"], seeds=3
    ).result()
    assert len(study.observations) == 12
    first = study.observations[0]
    assert first.value == pytest.approx(client.portfolio(first.game, 2).cost)
    study.plot(tmp_path / "study.png")
    assert (tmp_path / "study.png").read_bytes().startswith(b"\x89PNG")


def test_a_training_study(client):
    study = client.study(
        games=["leduc_poker"], algorithms=["global", "psro(meta_solver=uniform)"], members=9, seeds=2
    ).result()
    last = next(row for row in study.observations if (row.method, row.seed, row.x) == ("global", 1, 9))
    assert last.value == client.train("leduc_poker", members=9, seed=1).result().exploitability.value
