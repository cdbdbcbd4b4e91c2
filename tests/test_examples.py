import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXPECTED = {
    "quick_start": "certified optimal",
    "own_meta_solver": "smoothed 0.",
    "own_game": "value 0.3333333333",
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTERPLAY_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.stem)
def test_an_example(path, capsys):
    runpy.run_path(str(path))
    assert EXPECTED[path.stem] in capsys.readouterr().out


def test_the_readme(capsys):
    exec(re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1], {})
    assert "(exact)" in capsys.readouterr().out


def test_the_reference_lists_each_option():
    from counterplay_api import options
    from counterplay_api.v1 import portfolios_pb2 as portfolios
    from counterplay_api.v1 import solver_pb2, training_pb2

    page = (ROOT / "docs/reference.md").read_text()
    kinds = solver_pb2.SolveRequest, solver_pb2.MeasureRequest, training_pb2.TrainRequest
    for kind in (*kinds, portfolios.PortfolioOptions, portfolios.EvaluateRequest, portfolios.RunStudyRequest):
        for name, option in options.of(kind).items():
            assert f"| `{name}` | {option.rule.preset} |" in page
            assert option.rule.help in page


def test_the_architectures_policy_kind_and_algorithm(local, monkeypatch):
    from counterplay_engine.clock import Clock
    from counterplay_engine.evaluation.exploitability import measure
    from counterplay_engine.games.sources import named
    from counterplay_engine.training import algorithms

    for registry in (algorithms.GENERAL, algorithms.ALGORITHMS):
        monkeypatch.setitem(registry, "iterated", None)  # so that it is removed afterwards
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.DOTALL)[
        1:
    ]:
        exec(code, names)
    # In Kuhn poker, one who always passes loses the ante to one who always bets.
    game = named.load("kuhn_poker", Clock())
    assert game.units.scale * measure(game, [names["FirstLegalAction"]()], Clock()).value == pytest.approx(1)
    curve = local.train("rps", algorithm="iterated", members=3).result().curve
    assert [point.exploitability for point in curve] == pytest.approx([1, 1 / 3, 0], abs=1e-8)
