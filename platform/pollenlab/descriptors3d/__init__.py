"""The 3D descriptors of Wang, Wang and Wang 2021, reconstructed from the paper's text.

All sums are over integers, so they do not depend on summation order. A pooled descriptor is
therefore bit-identical under the 24 rotations of the cube. Only `parameters` imports without Numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
