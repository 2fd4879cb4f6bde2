"""Model-assisted analysis of data: embedding maps, label issues, occlusion maps and previews."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
