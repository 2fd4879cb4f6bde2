"""Aliases of the NumPy array types that cross module boundaries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

PixelArray = NDArray[np.uint8]
FloatArray = NDArray[np.floating[Any]]
ComplexArray = NDArray[np.complexfloating[Any, Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
