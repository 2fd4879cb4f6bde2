"""Analyse honey samples: from classified grains to a spectrum, verdicts and a signed report.

`SampleRepository` finds and adds samples, and `Sample` is the interface to one of them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
