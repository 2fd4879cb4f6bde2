"""The roles that each request to the team's MLflow server needs."""

import pytest

from pollenlab.storage.server_access import find_missing_role
from pollenlab.system import Role

API = "/api/2.0/mlflow"
ARTIFACTS = "/api/2.0/mlflow-artifacts/artifacts/1"
REGISTERED_RUN, NEW_RUN = "a" * 32, "b" * 32


def is_allowed(roles, request_line):
    return not find_missing_role(roles, *request_line.split(), REGISTERED_RUN.__eq__)


@pytest.mark.parametrize(
    ("request_line", "expected_roles"),
    [
        (f"POST {API}/runs/search", set(Role)),
        (f"POST {API}/runs/create", {"train"}),
        (f"POST {API}/runs/log-batch", {"train", "promote"}),
        (f"POST {API}/model-versions/set-tag", {"analyse"}),
        (f"POST {API}/registered-models/alias", {"promote"}),
        ("DELETE /ajax-api/2.0/mlflow/registered-models/alias?name=pollen", {"promote"}),
        (f"POST {API}/experiments/set-experiment-tag", {"promote"}),
        (f"PUT {ARTIFACTS}/honey-sets/1-a/0.png", {"promote"}),
        (f"PUT {ARTIFACTS}/datasets/1-a.json", {"train"}),
        (f"PUT {ARTIFACTS}/{NEW_RUN}/artifacts/model/code/__init__.py", {"train"}),
        (f"PUT {ARTIFACTS}/{REGISTERED_RUN}/artifacts/honey-1-a.parquet", {"train", "promote"}),
    ],
)
def test_request_is_allowed_for_its_roles(request_line, expected_roles):
    assert {role for role in Role if is_allowed({role}, request_line)} == expected_roles


@pytest.mark.parametrize(
    "request_line",
    [
        f"DELETE {API}/model-versions/delete",
        f"POST {API}/registered-models/rename",
        f"POST {API}/a-future-endpoint",
        f"POST {API}/registered-models/%61lias?path={API}/runs/search",
        "POST /ajax-api/2.0/mlflow/upload-artifact",
        f"PUT {ARTIFACTS}/{REGISTERED_RUN}/artifacts/model/MLmodel",
        f"PUT {ARTIFACTS}/{NEW_RUN}/artifacts/../../{REGISTERED_RUN}/artifacts/model/MLmodel",
        f"PUT {ARTIFACTS}/{NEW_RUN}/artifacts/%2e%2e/file",
        f"DELETE {ARTIFACTS}/{NEW_RUN}/artifacts/model",
    ],
)
def test_other_request_needs_train_and_promote(request_line):
    assert [role for role in Role if is_allowed({role}, request_line)] == []
    assert is_allowed({Role.TRAIN, Role.PROMOTE}, request_line)
