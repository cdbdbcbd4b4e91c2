import contextlib
import json
import subprocess
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

import counterplay
from tests.processes import Process, eventually, free_port

DEPLOY = Path(__file__).parents[2] / "deploy"


def test_the_configuration_is_valid_and_the_alerts_fire():
    for check in (
        ["check", "config", DEPLOY / "prometheus/prometheus.yml"],
        ["test", "rules", Path(__file__).with_name("alerts.yml")],
    ):
        done = subprocess.run(["promtool", *check], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.xdist_group("stack")
def test_each_dashboard_query_has_data_and_no_point_is_lost(stack, remote, tmp_path):
    scrape = {
        "job_name": "counterplay",
        "scrape_interval": "1s",
        "static_configs": [{"targets": [f"127.0.0.1:{stack.metrics_port}"]}],
    }
    (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [scrape]}))
    address = f"127.0.0.1:{free_port()}"
    flags = (
        f"--config.file={tmp_path}/prometheus.yml",
        f"--storage.tsdb.path={tmp_path}/data",
        "--log.level=error",
    )

    def query(expression):
        with urllib.request.urlopen(
            f"http://{address}/api/v1/query?query={urllib.parse.quote(expression)}"
        ) as reply:
            return json.load(reply)["data"]["result"]

    with Process("prometheus", *flags, f"--web.listen-address={address}"):
        with contextlib.suppress(counterplay.NotFound):
            remote.job("none")
        eventually(lambda: query("counterplay_jobs"), errors=[OSError])
        job = remote.train("leduc_poker")
        wanted = {(point.steps, point.exploitability) for point in job.result().curve}
        curve = f'counterplay_curve_exploitability{{run="{job.id}"}}'
        eventually(
            lambda: {(int(s["metric"]["steps"]), float(s["value"][1])) for s in query(curve)} == wanted
        )
        boards = [json.loads(path.read_text()) for path in (DEPLOY / "grafana/dashboards").glob("*.json")]
        expressions = [
            target["expr"] for board in boards for panel in board["panels"] for target in panel["targets"]
        ]
        assert len(expressions) > 10
        for expression in expressions:
            eventually(lambda expression=expression: query(expression.replace("$run", job.id)), 15)
