"""Apply the users' roles to the team's MLflow server.

The reverse proxy asks this service about every request to MLflow that is not a GET, and passes on
only those that it answers with 204. It sees the user, the method and the path, but no body.
"""

import json
import re
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlencode
from urllib.request import urlopen

import click

from pollenlab.system import MissingRoleError, Role, read_roles

type _Requirement = tuple[tuple[Role, ...], ...]
"""Groups of roles. The user needs one role of every group."""

_LOOKUP_TIMEOUT_SECONDS = 30
_API = r"/(?:ajax-)?api/[23]\.0/mlflow/"
_ARTIFACTS = r"PUT /api/2\.0/mlflow-artifacts/artifacts/\w+/"
# No escapes and no "..", so that MLflow resolves the path as it is read here.
_FILE = r"(?:\.?\w[\w.+-]*/)*\.?\w[\w.+-]*"
_RUN_ARTIFACTS = rf"{_ARTIFACTS}(?P<run_id>[0-9a-f]{{32}})/artifacts/"

_TRAIN_OR_PROMOTE = ((Role.TRAIN, Role.PROMOTE),)
_REQUIREMENTS: dict[str, _Requirement] = {
    rf"POST (?:{_API}(?:runs|experiments|logged-models|traces)/search(?:-datasets)?|/graphql)": (),
    rf"POST {_API}(?:registered-models/get-latest-versions|ui-telemetry)": (),
    # A client marks the version that has classified one of its samples.
    rf"POST {_API}model-versions/set-tag": ((Role.ANALYZE,),),
    # A promotion first scores the versions on the honey set.
    rf"POST {_API}runs/(?:log-(?:batch|metric|parameter|inputs)|set-tag|update)": _TRAIN_OR_PROMOTE,
    rf"{_RUN_ARTIFACTS}honey-[\w-]+\.parquet": _TRAIN_OR_PROMOTE,
    rf"POST {_API}(?:runs|experiments|registered-models|model-versions)/create": ((Role.TRAIN,),),
    rf"POST {_API}runs/(?:restore|delete-tag)": ((Role.TRAIN,),),
    rf"{_ARTIFACTS}datasets/[\w-]+\.json": ((Role.TRAIN,),),
    # The champion's alias, the promotion history and the honey set.
    rf"(?:POST|DELETE) {_API}registered-models/(?:alias|set-tag|delete-tag)": ((Role.PROMOTE,),),
    rf"POST {_API}experiments/set-experiment-tag": ((Role.PROMOTE,),),
    rf"{_ARTIFACTS}honey-sets/{_FILE}": ((Role.PROMOTE,),),
}
_DEFAULT_REQUIREMENT: _Requirement = ((Role.TRAIN,), (Role.PROMOTE,))


def find_missing_role(
    roles: set[Role], method: str, uri: str, is_registered: Callable[[str], bool]
) -> Role | None:
    """Return a role that the request needs and `roles` lack, or None if it is allowed.

    A request that is not listed, such as a deletion, needs both `TRAIN` and `PROMOTE`. So does a
    change to the files of a registered version, which could replace the champion's model.

    Args:
        roles: The user's roles.
        method: The HTTP method.
        uri: The path below MLflow's root, with its query.
        is_registered: Returns whether a version's files are in the run with this id.
    """
    request = f"{method} {uri.partition('?')[0]}"
    matches = (
        groups for pattern, groups in _REQUIREMENTS.items() if re.fullmatch(pattern, request)
    )
    requirement = next(matches, _DEFAULT_REQUIREMENT)
    if _find_missing_role(roles, requirement) and Role.TRAIN in roles:
        upload = re.fullmatch(_RUN_ARTIFACTS + _FILE, request)
        if upload and not is_registered(upload["run_id"]):
            return None
    return _find_missing_role(roles, requirement)


def _find_missing_role(roles: set[Role], requirement: _Requirement) -> Role | None:
    return next((group[0] for group in requirement if roles.isdisjoint(group)), None)


def _has_version(mlflow_url: str, run_id: str) -> bool:
    query = urlencode({"filter": f"source_path LIKE '%{run_id}%'", "max_results": 1})
    url = f"{mlflow_url}/api/2.0/mlflow/model-versions/search?{query}"
    with urlopen(url, timeout=_LOOKUP_TIMEOUT_SECONDS) as response:
        return bool(json.load(response).get("model_versions"))


def _create_handler(mlflow_url: str) -> type[BaseHTTPRequestHandler]:
    class AccessHandler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            user, method, uri = (
                self.headers.get(name, "")
                for name in ("X-Pollenlab-User", "X-Forwarded-Method", "X-Forwarded-Uri")
            )
            try:
                is_registered = partial(_has_version, mlflow_url)
                role = find_missing_role(read_roles(user), method, uri, is_registered)
            except OSError:  # MLflow's clients retry after this status.
                self.send_error(HTTPStatus.SERVICE_UNAVAILABLE)
                return
            self.send_response(HTTPStatus.FORBIDDEN if role else HTTPStatus.NO_CONTENT)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            if role:
                message = str(MissingRoleError(user, role))
                content = {"error_code": "PERMISSION_DENIED", "message": message}
                self.wfile.write(json.dumps(content).encode())

        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            """Log nothing: a training run sends thousands of requests."""

    return AccessHandler


@click.command()
@click.argument("host")
@click.argument("port", type=int)
@click.argument("mlflow_url")
def main(host: str, port: int, mlflow_url: str) -> None:
    """Answer the proxy's questions on HOST and PORT, about the MLflow server at MLFLOW_URL."""
    ThreadingHTTPServer((host, port), _create_handler(mlflow_url)).serve_forever()


if __name__ == "__main__":
    main()
