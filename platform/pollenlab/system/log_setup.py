"""Route the package's log records, in a process that pollenlab itself runs."""

import logging


def configure_logging(*handlers: logging.Handler) -> None:
    """Send records of level INFO and above to standard error and `handlers`, and nowhere else."""
    logger = logging.getLogger("pollenlab")
    logger.handlers = [logging.StreamHandler(), *handlers]
    logger.propagate = False
    logger.setLevel(logging.INFO)
