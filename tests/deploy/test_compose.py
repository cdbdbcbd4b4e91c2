from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_only_the_gateway_and_grafana_are_published_and_on_loopback():
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published.keys() == {"gateway", "grafana"}
    for (port,) in published.values():
        assert port.startswith(("127.0.0.1:", "${COUNTERPLAY_BIND:-127.0.0.1}:"))


def test_each_service_is_checked_and_restarted_and_its_files_exist():
    for service in SERVICES.values():
        assert service["healthcheck"]["test"]
        assert service["restart"] == "unless-stopped"
        paths = [volume.split(":")[0] for volume in service.get("volumes", []) if volume.startswith(".")]
        paths += [service["build"]["dockerfile"]] if "build" in service else []
        assert all((ROOT / path).exists() for path in paths)
