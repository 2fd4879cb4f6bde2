"""Set-up for a forked `doctor` command, which can only unpickle functions of importable modules."""

from pollenlab import diagnostics


def skip_trainer_checks():
    """Disable the checks that import TensorFlow. tests/trainers runs them."""
    diagnostics.entry_points = lambda group: []
