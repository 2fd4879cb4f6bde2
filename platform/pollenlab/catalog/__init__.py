"""The dataset catalogue of a project: named datasets, uploads and label corrections."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
