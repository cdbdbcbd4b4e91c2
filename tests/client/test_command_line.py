import json
import signal
import subprocess
import sys

import pytest

from tests.processes import command_line


def answer(*arguments, home):
    done = command_line(*arguments, "--json", home=home, cwd=home)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_main_job(tmp_path):
    trained = answer("train", "leduc_poker", "--plot", "pe.png", "--save", "run.safetensors", home=tmp_path)
    assert trained["exploitability"]["value"] < 0.12
    assert (tmp_path / "pe.png").read_bytes().startswith(b"\x89PNG")
    assert [job["id"] for job in answer("jobs", home=tmp_path)] == [trained["id"]]
    page = answer("report", trained["id"], "run.safetensors", home=tmp_path)["path"]
    assert "leduc_poker" in (tmp_path / page).read_text()


def test_solve_portfolio_evaluate_and_study(tmp_path):
    (tmp_path / "p.csv").write_text("1,0,0\n0,1,0\n")
    assert answer("solve", "rps", home=tmp_path)["strategies"][0] == pytest.approx([1 / 3] * 3)
    assert answer("portfolio", "rps", "-k", 2, home=tmp_path)["cost"] == pytest.approx(1 / 3)
    assert answer("evaluate", "rps", "p.csv", "--utility", "pessimistic_milp", home=tmp_path)[
        "cost"
    ] == pytest.approx(2 / 3)
    assert (
        len(answer("study", "--sizes", 4, "--seeds", 2, "--methods", "pure", home=tmp_path)["observations"])
        == 2
    )
    assert len((tmp_path / "study.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize(
    "arguments",
    [
        ["solve", "leduc"],
        ["solve", "kuhn_poker(players=x)"],
        ["train", "rps", "--members", "x"],
        ["jobs", "show", "none"],
        [],
    ],
)
def test_bad_input_gets_status_2_and_one_line(tmp_path, arguments):
    done = command_line(*arguments, home=tmp_path)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_to_the_same_result(local, tmp_path, monkeypatch, stop):
    monkeypatch.setenv("COUNTERPLAY_HOME", str(tmp_path))
    # A shell starts background jobs with Ctrl-C ignored, and Python would inherit that.
    program = "import signal; signal.signal(2, signal.default_int_handler); import counterplay.__main__"
    command = [sys.executable, "-c", program, "train", "leduc_poker", "--members", "91"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        job_id = process.stderr.readline().split()[1].rstrip(":")
        next(line for line in process.stderr if "11 members" in line)
        process.send_signal(stop)
        process.communicate()
    assert answer("jobs", "show", job_id, home=tmp_path)["state"] == "interrupted"
    wanted = local.train("leduc_poker", members=91).result()
    assert answer("jobs", "resume", job_id, home=tmp_path)["payoffs"] == wanted.payoffs.tolist()


def test_importing_loads_nothing_heavy():
    heavy = {"torch", "numba", "ortools", "scipy", "counterplay_engine"}
    code = f"import sys, counterplay.cli.commands; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
