"""The Dockerfile agrees with the rest of the repository. No image is built."""

import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text()


def test_image_has_project_python_version():
    expected = (ROOT / ".python-version").read_text().strip()
    assert re.findall(r"FROM python:([\d.]+)", DOCKERFILE) == [expected]


def test_copied_paths_are_in_build_context():
    included = set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    sources = " ".join(re.findall(r"^COPY (.+) \S+$", DOCKERFILE, re.MULTILINE)).split()
    assert {Path(source).parts[0] for source in sources} == included
    assert [source for source in sources if not (ROOT / source).exists()] == []


def test_postgres_tools_match_server_version():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    tool_versions = re.findall(r"(?:FROM postgres:|postgresql-client-)(\d+)", DOCKERFILE)
    assert [f"postgres:{version}" for version in tool_versions] == [
        services["postgres"]["image"]
    ] * 2


def test_no_image_runs_as_root():
    stages = DOCKERFILE.split("\nFROM ")[1:]
    assert [stage.count("\nUSER ") for stage in stages] == [1, 1, 1]
