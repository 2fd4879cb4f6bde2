"""Run the services of docker-compose.yml as loopback processes, with its commands and settings."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import yaml

from helpers.servers import find_free_port, kill_process_tree, wait_until

USER, PASSWORD = "analyst", "a password for one test"

_REPOSITORY_ROOT = Path(__file__).parents[2]
_CONTAINER_PORTS = {
    "postgres": 5432,
    "mlflow": 5000,
    "access": 5001,
    "dashboard": 8501,
    "ray": 6379,
    "ray-jobs": 8265,
    "proxy": 8443,
}
_STARTUP_TIMEOUT_SECONDS = 180


def run_compose(directory, *args):
    standalone_program = shutil.which("docker-compose")
    if not standalone_program and not shutil.which("docker"):
        pytest.skip("Docker Compose is not on the PATH")
    program = [standalone_program] if standalone_program else ["docker", "compose"]
    return subprocess.run([*program, *args], cwd=directory, capture_output=True, text=True)


def copy_deployment(directory):
    for name in ("docker-compose.yml", "Dockerfile"):
        shutil.copy(_REPOSITORY_ROOT / name, directory)
    shutil.copytree(_REPOSITORY_ROOT / "deploy", directory / "deploy")


def add_user(directory, name, password):
    if not shutil.which("caddy"):
        pytest.skip("Caddy is not on the PATH")
    command = [directory / "deploy" / "add-user", name]
    return subprocess.run(
        command, input=password + "\n", cwd=directory, capture_output=True, text=True
    )


def set_roles(directory, name, *roles):
    command = [directory / "deploy" / "set-roles", name, *roles]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True)


def load_services(directory):
    """Return the service definitions of all profiles, with their variables substituted."""
    result = run_compose(directory, "--profile", "gpu", "--profile", "maintenance", "config")
    assert result.returncode == 0, result.stderr
    return yaml.safe_load(result.stdout)["services"]


class ComposeStack:
    """A deployment in `root_directory`, which has one subdirectory for each volume."""

    def __init__(self, root_directory):
        if not (postgres_directories := sorted(Path("/usr/lib/postgresql").glob("*/bin"))):
            pytest.skip("The PostgreSQL server is not installed")
        self.root_directory = root_directory
        self.processes = {}
        self._postgres_bin = postgres_directories[-1]
        root_directory.chmod(0o755)
        copy_deployment(root_directory)
        assert add_user(root_directory, USER, PASSWORD).returncode == 0
        self.secrets = re.findall("=(.+)", (root_directory / ".env").read_text())
        with (root_directory / ".env").open("a") as env_file:
            env_file.write("POLLENLAB_MLFLOW_WORKERS=1\n")
        self._services = load_services(root_directory)
        self.ports = {name: find_free_port() for name in _CONTAINER_PORTS}
        self.url = f"https://localhost:{self.ports['proxy']}"
        self.certificate = root_directory / "certificates/caddy/pki/authorities/local/root.crt"
        for volume in ("data", "backups"):
            (root_directory / volume).mkdir()

    def localize_value(self, value):
        """Replace the containers' host names, ports and directories in `value` by local ones."""
        text = re.sub(
            r"\b(postgres|mlflow|access|dashboard|ray-head):(?=\d)", "127.0.0.1:", str(value)
        )
        text = text.replace("0.0.0.0", "127.0.0.1")
        ports = {str(port): str(self.ports[name]) for name, port in _CONTAINER_PORTS.items()}
        text = re.sub(rf"\b({'|'.join(ports)})\b", lambda match: ports[match[1]], text)
        return re.sub("/srv/|/opt/", f"{self.root_directory}/", text)

    def build_environment(self, service):
        variables = self._services[service]["environment"]
        search_path = [
            str(Path(sys.executable).parent),
            str(self._postgres_bin),
            os.environ["PATH"],
        ]
        return {
            **os.environ,
            **{name: self.localize_value(value) for name, value in variables.items()},
            "PATH": os.pathsep.join(search_path),
            "RAY_TMPDIR": str(self.root_directory),
            "PYTHONUNBUFFERED": "1",
        }

    def start_service(self, service, process_name=None):
        """Start `service`. `process_name` distinguishes several instances of it."""
        process_name = process_name or service
        command = [self.localize_value(arg) for arg in self._services[service].get("command", [])]
        options = {}
        if service == "postgres":
            command, options = self._prepare_postgres()
        elif command[0] == "ray":
            command = _adapt_ray_command(command)
        with self._get_log_path(process_name).open("ab") as log:
            self.processes[process_name] = psutil.Popen(
                command,
                env=self.build_environment(service),
                cwd=self.root_directory,
                stdout=log,
                stderr=log,
                **options,
            )

    def wait_until_healthy(self, service):
        _, *health_check = map(self.localize_value, self._services[service]["healthcheck"]["test"])
        port = self.ports["ray-jobs" if service == "ray-head" else service]

        def is_healthy():
            self._assert_running(service)
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) != 0:
                    return False
            # The proxy's health check only connects to the port.
            return service == "proxy" or self._run_command(service, health_check).returncode == 0

        wait_until(is_healthy, _STARTUP_TIMEOUT_SECONDS)

    def wait_until_joined(self, worker_name):
        """Wait for a Ray worker. Two that start together on one machine may pick the same ports."""

        def has_joined():
            self._assert_running(worker_name)
            return "Ray runtime started" in self._get_log_path(worker_name).read_text()

        wait_until(has_joined, _STARTUP_TIMEOUT_SECONDS)

    def run_to_completion(self, service, *args, **options):
        """Run a one-shot service, as `docker compose run SERVICE ARGS` does."""
        definition = self._services[service]
        command = [*definition.get("entrypoint", []), *definition.get("command", [])]
        return self._run_command(service, [*map(self.localize_value, command), *args], **options)

    def kill_process(self, process_name):
        process = self.processes.pop(process_name)
        kill_process_tree(process)
        process.wait()

    def kill_all_processes(self):
        for process_name in list(self.processes):
            self.kill_process(process_name)

    def create_databases(self):
        self.start_service("postgres")
        self.wait_until_healthy("postgres")
        url = f"{self.build_environment('backup')['DATABASES']}/postgres"
        command = ["psql", "-v", "ON_ERROR_STOP=1", "-f", "deploy/databases.sql", url]
        result = self._run_command("backup", command)
        assert result.returncode == 0, result.stderr

    def _get_log_path(self, process_name):
        return self.root_directory / f"{process_name}.log"

    def _assert_running(self, process_name):
        exit_code = self.processes[process_name].poll()
        assert exit_code is None, self._get_log_path(process_name).read_text()

    def _run_command(self, service, command, **options):
        return subprocess.run(
            list(map(str, command)),
            env=self.build_environment(service),
            capture_output=True,
            cwd=self.root_directory,
            **options,
        )

    def _prepare_postgres(self):
        """Initialise the data directory as the image does. Return the command and its options."""
        data_directory = self.root_directory / "postgres"
        is_root = os.getuid() == 0
        options = {"user": "postgres"} if is_root else {}  # The server refuses to run as root.
        if not data_directory.exists():
            data_directory.mkdir(0o700)
            if is_root:
                shutil.chown(data_directory, "postgres")
            variables = self._services["postgres"]["environment"]
            password_path = self.root_directory / "initial-password"
            password_path.write_text(variables["POSTGRES_PASSWORD"])
            command = [
                self._postgres_bin / "initdb",
                data_directory,
                f"--username={variables['POSTGRES_USER']}",
                f"--pwfile={password_path}",
                "--auth=scram-sha-256",
                "--no-sync",
                "--encoding=UTF8",
            ]
            subprocess.run(command, cwd=self.root_directory, check=True, **options)
        listen_args = ["-h", "127.0.0.1", "-p", str(self.ports["postgres"]), "-k", ""]
        return [self._postgres_bin / "postgres", "-D", data_directory, "-F", *listen_args], options


def _adapt_ray_command(command):
    """Add the options that let several Ray nodes share one machine's ports."""
    # Ray would replace 127.0.0.1 by the machine's public address.
    command = [arg.replace("--address=127.0.0.1", "--address=127.0.0.2") for arg in command]
    command += ["--node-ip-address=127.0.0.2", "--min-worker-port=0", "--max-worker-port=0"]
    command += [f"--dashboard-agent-listen-port={find_free_port()}", "--include-log-monitor=false"]
    if "--head" in command:
        command.append(f"--ray-client-server-port={find_free_port()}")
    return command
