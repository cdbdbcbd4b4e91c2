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
