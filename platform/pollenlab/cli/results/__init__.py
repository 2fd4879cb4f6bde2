"""The schema of each command's `--json` output.

These models define the JSON keys. If an attribute of a result is renamed, give its field here a
`validation_alias`, so that the key stays the same. The models are loaded on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
