import csv
import dataclasses
import html.parser
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyspiel
import pytest
import safetensors
import safetensors.numpy
from google.protobuf.message import Message

import counterplay
from counterplay_api import envelope

MARKUP = ["<script>alert(1)</script>", "=1+1", "$x^$"]


@pytest.fixture(scope="module")
def results(local, tmp_path_factory):
    path = tmp_path_factory.mktemp("games") / "<b>game.json"
    path.write_text(json.dumps({"payoffs": np.eye(3).tolist(), "rows": MARKUP, "columns": MARKUP}))
    small = {"steps": 8000, "phase_steps": 4000, "judge_steps": 2000, "table_episodes": 16}
    return {
        "equilibrium": local.solve(path),
        "portfolio": local.portfolio(path, 3, curve=True),
        "tree portfolio": local.portfolio("kuhn_poker", 2, method="gct"),
        "evaluation": local.evaluate(path, np.eye(3)),
        "population": local.train("kuhn_poker", members=5).result(),
        "networks": local.train("goofspiel(num_cards=8)", **small).result(),
        "study": local.study(sizes=[4], methods=["optimal"], seeds=2).result(),
    }


def whole(value):
    """All that a result holds, as plain data: its members, networks, game and message too."""
    if isinstance(value, Message):
        return value.SerializeToString(deterministic=True)
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, counterplay.Game):
        return whole([value.message, value.details])
    if dataclasses.is_dataclass(value):
        return {field.name: whole(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: whole(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [whole(item) for item in value]
    return whole(vars(value)) if hasattr(value, "__dict__") else value


def test_results_come_back_whole(results, tmp_path):
    assert len(results["population"].members) == 5
    assert len(results["networks"].networks) > 1
    for result in results.values():
        result.save(tmp_path / "saved")
        assert whole(counterplay.load(tmp_path / "saved")) == whole(result)


def test_a_loaded_population_serves_another_client(results, tmp_path):
    results["population"].save(tmp_path / "saved")
    loaded = counterplay.load(tmp_path / "saved")
    with counterplay.connect(home=tmp_path) as other:
        value = other.exploitability(loaded.game, loaded.to_openspiel())
        assert other.train(
            loaded.game, initial=loaded, members=5
        ).result().exploitability.value == pytest.approx(value)
    assert value == pytest.approx(loaded.exploitability.value)


def test_the_documented_loader_plays_with_torch_alone(results, tmp_path):
    results["networks"].save(tmp_path / "saved")
    page, names = (Path(__file__).parents[2] / "docs/results.md").read_text(), {}
    exec(re.search(r"```python\n(import json.*?)```", page, re.DOTALL)[1], names)
    state = pyspiel.load_game("goofspiel(num_cards=8)").new_initial_state().child(3)
    _, policy = names["load"](tmp_path / "saved")
    wanted = results["networks"].networks[1].action_probabilities(state, 1)
    assert policy(1, 1, state) == pytest.approx(wanted, abs=1e-6)


def test_damaged_and_newer_files_are_refused_and_left_alone(results, tmp_path):
    results["population"].save(path := tmp_path / "saved")
    intact = path.read_bytes()
    with safetensors.safe_open(path, "numpy") as file:
        newer = safetensors.numpy.save(
            safetensors.numpy.load(intact), file.metadata() | {"counterplay": str(envelope.FORMAT + 1)}
        )
    for content, cause in [
        (intact[:-9], "damaged"),
        (intact[:-1] + b"\x77", "checksum"),
        (newer, "newer"),
        (b"", "damaged"),
    ]:
        path.write_bytes(content)
        with pytest.raises(counterplay.DamagedData, match=cause):
            counterplay.load(path)
        assert path.read_bytes() == content


def test_labels_stay_text_in_tables(results, tmp_path):
    results["equilibrium"].to_csv(tmp_path / "table.csv")
    results["equilibrium"].to_json(tmp_path / "table.json")
    rows = list(csv.DictReader((tmp_path / "table.csv").read_text().splitlines()))
    assert [row["action"] for row in rows[:3]] == [MARKUP[0], "'=1+1", MARKUP[2]]
    assert json.loads((tmp_path / "table.json").read_text())["labels"] == [MARKUP, MARKUP]
    assert "<script>" not in results["portfolio"]._repr_html_()


def test_the_report_is_self_contained_and_keeps_labels_as_text(results, tmp_path):
    counterplay.report(results, tmp_path / "page.html")
    parser, tags, texts = html.parser.HTMLParser(), [], []
    parser.handle_starttag, parser.handle_data = (
        lambda tag, attributes: tags.append((tag, dict(attributes))),
        texts.append,
    )
    parser.feed((tmp_path / "page.html").read_text())
    assert not {"script", "b", "link"} & {tag for tag, _ in tags}
    assert MARKUP[0] in texts
    assert [attributes["src"][:10] for tag, attributes in tags if tag == "img"] == ["data:image"] * 11
