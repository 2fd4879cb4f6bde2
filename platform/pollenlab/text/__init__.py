"""Text handling: name normalisation, length validation, safe file names and message formatting."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
