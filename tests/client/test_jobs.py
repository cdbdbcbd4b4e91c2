"""Each test runs embedded and against real processes."""

import csv
from concurrent.futures import ThreadPoolExecutor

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


def test_a_follower_is_that_of_the_extended_run(client):
    job = client.train("random(n=40)", members=3, portfolio=2)
    job.result()
    population = job.resume(members=31).result()
    portfolio = job.follower.result()
    assert portfolio.strategies.shape == (2, 31)
    assert np.array_equal(portfolio.game.payoffs, population.payoffs)


def test_racing_extensions_end_at_the_largest_that_was_accepted(client):
    job = client.train("leduc_poker", members=3)
    job.result()

    def accepted(members):
        try:
            job.resume(members=members)
        except (counterplay.WrongState, counterplay.InvalidInput):
            return 0
        return members

    with ThreadPoolExecutor(3) as pool:
        largest = max(pool.map(accepted, (21, 41, 31)))
    assert len(job.result().payoffs) == largest


def test_a_request_id_makes_one_job_even_after_it_is_extended(client):
    with ThreadPoolExecutor(3) as pool:
        jobs = list(pool.map(lambda _: client.train("rps", members=3, request_id="once"), range(3)))
    assert len({job.id for job in jobs}) == 1
    jobs[0].result()
    jobs[0].resume(members=5).result()
    assert client.train("rps", members=3, seed=0, request_id="once").id == jobs[0].id
    with pytest.raises(counterplay.InvalidInput, match="differs in members"):
        client.train("rps", members=5, request_id="once")


def test_a_request_id_is_refused_for_another_request(client):
    client.train("rps", members=3, request_id="taken")
    for game, options, name in [
        ("kuhn_poker", {}, "game"),
        ("rps", {"seed": 1}, "seed"),
        ("rps", {"portfolio": 2}, "portfolio"),
    ]:
        with pytest.raises(counterplay.InvalidInput, match=f"differs in {name}"):
            client.train(game, members=3, request_id="taken", **options)
    with pytest.raises(counterplay.InvalidInput, match="is a train job"):
        client.study(sizes=[3], seeds=1, request_id="taken")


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
    rows = [row for row in study.observations if (row.method, row.seed) == ("global", 1)]
    curve = client.train("leduc_poker", members=9, seed=1).result().curve
    assert [(row.x, row.value) for row in rows] == [(point.members, point.exploitability) for point in curve]
    assert {(row.axis, row.kind) for row in study.observations} == {("members", "exact")}


def test_a_study_keeps_steps_and_members_on_separate_axes(local, tmp_path):
    study = local.study(
        games=["kuhn_poker"], algorithms=["global", "mmd(steps=4000)"], members=5, seeds=1
    ).result()
    study.to_csv(tmp_path / "study.csv")
    rows = list(csv.DictReader((tmp_path / "study.csv").read_text().splitlines()))
    curve = local.train("kuhn_poker", algorithm="mmd", steps=4000, members=5).result().curve
    assert [float(row["x"]) for row in rows if row["method"] != "global"] == [point.steps for point in curve]
    assert {(row["method"], row["axis"]) for row in rows} == {
        ("global", "members"),
        ("mmd(steps=4000)", "steps"),
    }
    assert [axes.get_xlabel() for axes in study.figure().axes] == ["members", "steps"]
    assert {mean.panel for mean in study.means()} == {"kuhn_poker, by members", "kuhn_poker, by steps"}
