"""Train, compare and promote pollen classifiers, and test honey samples. Start at `Lab`."""

from pollenlab.errors import PollenlabError
from pollenlab.lab import Lab

__all__ = ["Lab", "PollenlabError"]
