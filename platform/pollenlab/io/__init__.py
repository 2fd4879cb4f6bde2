"""File formats and file system access: images, TIFF, text, tables, workbooks and zip archives."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
