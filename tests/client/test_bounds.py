"""A figure that is only a lower bound reads as one wherever it is shown, and stays a number where it is data."""

import csv
import json
import re

import numpy as np
import pytest

import counterplay
from counterplay.cli import display
from counterplay.results.decoding import decode
from counterplay.results.exploitability import Estimate
from counterplay.results.population import training_chart
from counterplay_api import arrays
from counterplay_api.v1.results_pb2 import Result

BARE = re.compile(r"(?<!at least )0\.034")


def population(value):
    result = Result(game={"name": "large", "kind": "large"})
    message, judged = result.population, {"stderr": 0.004, "judge_steps": 1000}
    message.algorithm = "global"
    message.curve.add(members=1, steps=100, exploitability=value, **judged)
    message.exploitability.MergeFrom(
        type(message.exploitability)(value=value, kind="estimate", judge="standard", **judged)
    )
    arrays.put_pair(message.exploitability.mixtures, (np.ones(1), np.ones(1)))
    arrays.put(message.payoffs, np.ones((1, 1)))
    return decode(result, None)


def study(*rows, x_label="steps"):
    observations = [
        {"panel": "game", "method": "global", "axis": x_label, "kind": "exact"} | row for row in rows
    ]
    message = {"observations": observations, "x_label": x_label, "value_label": "exploitability"}
    return decode(Result(study=message), None)


def words_in(figure):
    legend = [text.get_text() for text in figure.legends[0].get_texts()]
    return [*legend, *(axes.get_ylabel() for axes in figure.axes)]


def texts_of(value):
    run = population(value)
    measured, estimate = run.exploitability, Estimate.of(run.exploitability)
    swept = study({"value": value, "kind": "estimate"})
    shown = [run, measured, estimate, run.curve[0], swept, swept.observations[0]]
    return [
        *(show(item) for item in shown for show in (str, repr, format)),
        f"{estimate:.3f}",
        f"{measured:.3f}",
        run._repr_html_(),
        display.exploitability_of(run.curve[0]),
    ]


def test_an_estimate_reads_as_at_least():
    for text in texts_of(0.034):
        assert "at least 0.034" in text
        assert not BARE.search(text)


def test_an_estimate_of_zero_reads_as_no_exploit_found():
    for text in texts_of(0.0):
        assert "no exploit found" in text
        assert "at least" not in text


def test_plots_and_the_report_say_so(tmp_path):
    runs = {"found": population(0.034), "none": population(0.0)}
    assert words_in(training_chart(runs, "steps")) == [
        "found (at least)",
        "none (at least)",
        "no exploit found",
        "population exploitability (at least)",
    ]
    assert "global (at least)" in words_in(study({"value": 0.034, "kind": "estimate"}).figure())
    counterplay.report(runs, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert (page.count("at least 0.034"), page.count("no exploit found"), BARE.search(page)) == (2, 2, None)


def test_data_holds_numbers_with_their_kind(tmp_path):
    run = population(0.034)
    estimate = Estimate.of(run.exploitability)
    assert (json.dumps(estimate), estimate * 2, run.exploitability.value) == ("0.034", 0.068, 0.034)
    assert run.to_dict()["curve"][0]["exploitability"] == 0.034
    run.to_csv(tmp_path / "curve.csv")
    (row,) = csv.DictReader((tmp_path / "curve.csv").read_text().splitlines())
    assert (row["exploitability"], row["kind"]) == ("0.034", "estimate")


@pytest.mark.parametrize(("kind", "words"), [("lower_bound", "at least"), ("upper_bound", "at most")])
def test_a_cost_that_is_a_bound_reads_as_one(local, kind, words):
    result = local.portfolio(np.eye(3), 2).message
    result.portfolio.evaluation.kind, result.portfolio.evaluation.cost = kind, 0.034
    result.portfolio.curve[0].cost = 0.034
    portfolio = decode(result, None)
    evaluation = decode(Result(game=result.game, evaluation=result.portfolio.evaluation), None)
    for text in (
        portfolio.headline(),
        evaluation.headline(),
        str(portfolio.curve_table()),
        repr(portfolio.curve),
    ):
        assert f"{words} 0.034" in text
    assert f"pessimistic cost ({words})" in words_in(portfolio.figure())


def test_an_exact_figure_shows_its_error_bound():
    result = population(0.034).message
    result.population.exploitability.kind, result.population.exploitability.error_bound = "exact", 2e-7
    assert str(decode(result, None).exploitability) == "0.034 (exact to within 2e-07)"


def test_an_unfinished_cost_says_so(local):
    result = local.evaluate(np.eye(3), np.eye(3)[:2]).message
    result.evaluation.kind, result.evaluation.cost = "unfinished", 0.034
    assert "cost 0.034 (unfinished); time ran out" in decode(result, None).headline()


@pytest.mark.parametrize(("other", "words"), [("exact", "at least 2"), ("upper_bound", "2 (mixed kinds)")])
def test_a_mean_is_a_bound_only_if_all_its_terms_allow(other, words):
    rows = {"seed": 0, "value": 1, "kind": "lower_bound"}, {"seed": 1, "value": 3, "kind": other}
    assert words in study(*rows, x_label="n").excerpt()[1]


def test_a_missed_tolerance_is_not_blamed_on_time(local):
    result = local.solve(np.eye(2)).message
    result.equilibrium.converged = False
    headline = decode(result, None).headline()
    assert ("NOT CONVERGED" in headline, "time" in headline) == (True, False)


def test_a_training_study_compares_seeds_round_by_round():
    first = [{"seed": 0, "x": x, "value": value} for x, value in ((100, 4), (200, 0))]
    second = [{"seed": 1, "x": x, "value": value} for x, value in ((110, 6), (230, 4), (320, 2))]
    means = [(mean.x, mean.mean, mean.seeds) for mean in study(*first, *second).means()]
    assert means == [(105, 5, 2), (215, 2, 2), (320, 1, 2)]
