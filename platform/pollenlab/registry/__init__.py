"""Model versions: lookup, comparison, promotion, the honey set, import, export and cleanup."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
