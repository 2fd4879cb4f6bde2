"""Find the pollen grains in photographs of whole microscope fields, and cut them out."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
