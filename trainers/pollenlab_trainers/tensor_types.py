"""Type aliases for Keras code."""

from typing import Any

Tensor = Any
"""A symbolic Keras tensor, or a tensor of whichever backend is in use."""
