"""Install pollenlab into `.venv`, and run a command in that environment.

    python3 run.py pollenlab demo
    python3 run.py --dev pytest

Any Python from 3.9 runs this file. It installs uv into `.uv`; uv finds or downloads the Python of
`.python-version`, and installs the library versions of `constraints.txt`.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
CONSTRAINTS = ("--constraint", "constraints.txt")


def run_setup_step(*args: str) -> None:
    """Run `args` in the repository, keeping stdout for the user's command. Exit if it fails."""
    if exit_code := subprocess.call(args, cwd=ROOT, stdout=sys.stderr):
        sys.exit(f"Setup failed with exit code {exit_code}: {' '.join(args)}")


def install_uv() -> str:
    """Return the path of uv, after installing it into `.uv` if it is missing."""
    directory = ROOT / ".uv" / SCRIPTS
    if not shutil.which("uv", path=str(directory)):
        venv.create(directory.parent, clear=True, with_pip=True)
        run_setup_step(str(directory / "python"), "-m", "pip", "install", "--quiet", "uv")
    return str(directory / "uv")


def install_project(*, include_dev_tools: bool) -> Path:
    """Create or update `.venv`, and return its scripts directory."""
    uv = install_uv()
    environment = ROOT / ".venv"
    run_setup_step(uv, "venv", "--quiet", "--allow-existing", "--seed", str(environment))
    groups = ("--group", "dev") if include_dev_tools else ()
    options = ("--python", str(environment), "--compile-bytecode", *CONSTRAINTS, *groups)
    run_setup_step(uv, "pip", "install", *options, "--editable", ".[slides]")
    return environment / SCRIPTS


def main() -> None:
    """Install the environment if necessary, and run the command line in it."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--dev", action="store_true", help="also install the test and lint tools")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="such as: pollenlab demo")
    arguments = parser.parse_args()
    scripts = install_project(include_dev_tools=arguments.dev)
    if not arguments.command:
        return
    os.environ["PATH"] = f"{scripts}{os.pathsep}{os.environ['PATH']}"
    if not (program := shutil.which(arguments.command[0])):
        parser.error(f"the command {arguments.command[0]!r} is not installed")
    args = [program, *arguments.command[1:]]
    if os.name != "nt":
        os.execv(program, args)
    # Windows has no exec. The console sends Ctrl-C to the child process too.
    signal.signal(signal.SIGINT, lambda signal_number, frame: None)
    sys.exit(subprocess.call(args))


if __name__ == "__main__":
    main()
