"""Page objects for the dashboard that a test module shares."""

import pytest

from helpers.pages import DataPage, HoneyPage, RegistryPage, RunDetailPage, TrainPage


@pytest.fixture
def dashboard_url(module_dashboard):
    """The dashboard's URL. The test fails if it makes the dashboard load TensorFlow."""
    url, process = module_dashboard
    yield url
    assert [part.path for part in process.memory_maps() if "libtensorflow" in part.path] == []


@pytest.fixture
def data_page(page, dashboard_url):
    return DataPage(page, dashboard_url)


@pytest.fixture
def train_page(page, dashboard_url):
    return TrainPage(page, dashboard_url)


@pytest.fixture
def run_page(page, dashboard_url):
    return RunDetailPage(page, dashboard_url)


@pytest.fixture
def registry_page(page, dashboard_url):
    return RegistryPage(page, dashboard_url)


@pytest.fixture
def honey_page(page, dashboard_url):
    return HoneyPage(page, dashboard_url)
