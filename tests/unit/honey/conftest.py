"""Fixtures for an empty workspace's records, and one stored sample of four grains."""

import pytest

from helpers.records import add_sample, open_repository


@pytest.fixture
def repository(tmp_path):
    return open_repository(tmp_path)


@pytest.fixture
def stored_sample(repository):
    return add_sample(repository, "a")
