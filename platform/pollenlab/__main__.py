"""Run the command line as `python -m pollenlab`."""

from pollenlab.cli.main import main

main(prog_name="pollenlab")
